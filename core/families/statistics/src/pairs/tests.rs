//! A pair of a batch must get the bits that it gets alone, which have tests against their definitions.

use crate::testing::*;

on_each_device!(stacked_pairs_match_single_ones_rust_only, listed_pairs_have_their_own_sizes_and_buffers);

const SHRUNK: SimilaritySettings = SimilaritySettings { method: SimilarityMethod::Single, shrinks_first: true };
const WANG: SimilaritySettings = SimilaritySettings { method: SimilarityMethod::MultiScale, shrinks_first: false };
const STAR: SimilaritySettings = SimilaritySettings { method: SimilarityMethod::MultiScaleStar, shrinks_first: false };

#[derive(Clone, Copy, Debug)]
enum Measure {
    Mse,
    Psnr,
    Similarity(SimilaritySettings),
}

impl Measure {
    fn scratch_bytes(self, size: Size, layout: LayoutType) -> usize {
        if let Self::Similarity(settings) = self {
            similarity_scratch_bytes(size, layout, settings)
        } else {
            scratch_bytes(size)
        }
    }

    fn of_one<L: Layout>(self, [a, b]: [View<'_, u8, L>; 2], memory: Memory) -> Vec<f32> {
        results(L::WRITTEN, memory, |out| {
            match self {
                Self::Mse => mse(a, b, out, Scratch::NONE, STREAM),
                Self::Psnr => psnr(a, b, out, Scratch::NONE, STREAM),
                Self::Similarity(settings) => similarity(a, b, out, settings, Scratch::NONE, STREAM),
            }
            .unwrap();
        })
    }

    fn of_batch(self, pairs: Pairs<'_>, out: Results<'_, f32>, scratch: Scratch<'_>) -> oxpp_base::Result<()> {
        match self {
            Self::Mse => mse_batch_any(pairs, out.into(), scratch, STREAM),
            Self::Psnr => psnr_batch_any(pairs, out.into(), scratch, STREAM),
            Self::Similarity(settings) => similarity_batch_any(pairs, out.into(), settings, scratch, STREAM),
        }
    }
}

fn stacked_pairs_match_single_ones_rust_only(memory: Memory) {
    fn check<L: Layout>(measure: Measure, width: usize, height: usize, count: usize, memory: Memory) {
        let stacks = [1, 2].map(|seed| Sample::<u8, L>::noise(seed, Size::new(width, height * count), memory));
        let pair =
            |index| stacks.each_ref().map(|s| s.view().roi(Rect::new(0, index * height, width, height)).unwrap());
        let want: Vec<_> = (0..count).flat_map(|index| measure.of_one(pair(index), memory)).collect();
        let pairs = Pairs::stacked(stacks[0].view().into(), stacks[1].view().into(), count).unwrap();
        let bytes = count * measure.scratch_bytes(Size::new(width, height), L::TYPE);
        let got = results(count * L::WRITTEN, memory, |out| {
            with_scratch(bytes, memory, |scratch| measure.of_batch(pairs, out, scratch));
        });
        assert_eq!(got, want, "{measure:?} of {count} pairs of {width} x {height}");
    }
    check::<C1>(Measure::Mse, 1, 1, 70, memory);
    check::<C2>(Measure::Psnr, 403, 171, 2, memory);
    check::<C3>(Measure::Mse, 403, 171, 3, memory);
    check::<C3>(Measure::Mse, 66_001, 2, 2, memory);
    check::<AC4>(Measure::Psnr, 2, 4200, 2, memory);
    check::<C3>(Measure::Similarity(SHRUNK), 401, 387, 2, memory);
    check::<C4>(Measure::Similarity(WANG), 67, 17, 40, memory);
    check::<C1>(Measure::Similarity(STAR), 177, 180, 2, memory);
}

/// A row for each pointer and the numbers after it.
fn list(records: impl Iterator<Item = (*mut u8, [usize; 3])>, memory: Memory) -> Image<u8, C1> {
    let row = |(data, numbers): (*mut u8, [usize; 3])| {
        let numbers = numbers.map(|number| (number as i32).to_ne_bytes());
        [&data.expose_provenance().to_ne_bytes()[..], numbers.as_flattened(), &[0; 4]].concat()
    };
    let bytes: Vec<_> = records.flat_map(row).collect();
    upload(&bytes, Size::new(24, bytes.len() / 24), memory)
}

fn listed_pairs_have_their_own_sizes_and_buffers(memory: Memory) {
    let sizes = [Size::new(16, 17), Size::new(331, 170), Size::new(57, 93)];
    let samples = [1, 2].map(|seed| sizes.map(|size| Sample::<u8, C3>::noise(seed, size, memory)));
    for measure in [Measure::Mse, Measure::Similarity(WANG)] {
        let of_one = |index: usize| measure.of_one([0, 1].map(|side| samples[side][index].view()), memory);
        let want: Vec<_> = (0..sizes.len()).flat_map(of_one).collect();
        let needs = sizes.map(|size| measure.scratch_bytes(size, C3::TYPE));
        let mut buffers = needs.map(|bytes| upload::<u8, C1>(&vec![0xff; bytes + 1], Size::new(bytes + 1, 1), memory));
        let places = buffers.each_mut().map(|buffer| AnyViewMut::from(buffer.view_mut()).plane().data.wrapping_add(1));

        for fault in ["", "null", "other size", "short step", "short buffer"] {
            let has = |name: &str, index: usize| fault == name && index == 1;
            let images = [0, 1].map(|side| {
                let record = |index: usize| {
                    let (plane, Size { width, height }) =
                        (AnyView::from(samples[side][index].view()).plane(), sizes[index]);
                    let data = if has("null", index * side) { std::ptr::null_mut() } else { plane.data };
                    let step = if has("short step", index) { width } else { plane.step as usize };
                    (data, [step, width - usize::from(has("other size", index * side)), height])
                };
                list((0..sizes.len()).map(record), memory)
            });
            let room =
                |index: usize| (places[index], [if has("short buffer", index) { 40 } else { needs[index] }, 0, 0]);
            let rooms = list((0..sizes.len()).map(room), memory);
            // SAFETY: the records are null or describe the samples and the buffers, which outlive the call.
            let pairs = unsafe {
                let pairs = Pairs::listed(images.each_ref().map(Image::view), C3::TYPE, sizes[1]).unwrap();
                pairs.with_own_sizes().with_buffers(rooms.view()).unwrap()
            };
            let mut result = Ok(());
            let got = results(want.len(), memory, |out| result = measure.of_batch(pairs, out, Scratch::NONE));
            // The CPU's MSE needs no scratch memory.
            let is_host = pairs.location() == Location::Host;
            if fault.is_empty() || (is_host && fault == "short buffer" && matches!(measure, Measure::Mse)) {
                assert_eq!((result, &got), (Ok(()), &want));
            } else if is_host {
                assert!(result.is_err() && got.iter().all(|score| score.to_bits() == 0x5a5a_5a5a), "{fault}");
            } else {
                assert!(result.is_ok() && got[3..6].iter().all(|score| score.is_nan()), "{fault}: {got:?}");
                assert_eq!([&got[..3], &got[6..]], [&want[..3], &want[6..]]);
            }
        }
    }
}

use oxpp_base::numeric::Scalar;
use oxpp_base::*;
use oxpp_testing::*;

use crate::testing::SIZES;
use crate::*;

on_each_device!(
    encodes_by_the_standards,
    decodes_by_the_standards,
    ten_bits_are_packed_uyvy,
    refuses_what_does_not_fit
);

const P010: VideoSettings = VideoSettings { standard: Standard::Bt2020, bits: 10, ..VideoSettings::DEFAULT };
const LOW_12: VideoSettings = VideoSettings {
    range: YuvRange::Full,
    bits: 12,
    has_low_bits: true,
    takes_upper_row: true,
    ..VideoSettings::DEFAULT
};
const BT601: VideoSettings = VideoSettings { standard: Standard::Bt601, ..VideoSettings::DEFAULT };

/// ITU-T H.273's zeros and spans of Y, Cb and Cr, and the factor of a sample's place in its element.
fn quantisation<S: Scalar>(settings: VideoSettings) -> (u32, [f64; 3], [f64; 3], f64) {
    let room = 8 * size_of::<S>() as u32;
    let bits = if settings.bits == 0 { room } else { settings.bits };
    let (unit, all) = (f64::from(1 << (bits - 8)), f64::from((1 << bits) - 1));
    let (black, spans) = if settings.range == YuvRange::Full {
        (0.0, [all; 3])
    } else {
        (16.0, [219.0 * unit, 224.0 * unit, 224.0 * unit])
    };
    let place = if settings.has_low_bits { 1.0 } else { f64::from(1 << (room - bits)) };
    (bits, [black * unit, 128.0 * unit, 128.0 * unit], spans, place)
}

fn white<T: Scalar>() -> f64 {
    if T::INTEGER { T::TYPE.greatest() } else { 1.0 }
}

fn colours<T: Scalar>(size: Size) -> Vec<T> {
    let level = |i| (random(1, i) % 1400).saturating_sub(200).min(1000) as f64 / 1000.0;
    (0..size.width * size.height * 3).map(|i| (level(i) * white::<T>()).cast()).collect()
}

fn planes_of_nv12(size: Size) -> [Size; 2] {
    [size, Size::new(size.width.div_ceil(2) * 2, size.height.div_ceil(2))]
}

fn encodes_by_the_standards(memory: Memory) {
    fn check<T: Scalar + ToYuv<S>, S: Scalar>(settings: VideoSettings, memory: Memory) {
        let ((bits, zeros, spans, place), [kr, kg, kb]) = (quantisation::<S>(settings), settings.standard.weights());
        for size in SIZES.map(|(width, height)| Size::new(width, height)) {
            let (rgb, sizes) = (colours::<T>(size), planes_of_nv12(size));
            let exact = |c: usize, x: usize, y: usize| {
                let first = 3 * (y.min(size.height - 1) * size.width + x.min(size.width - 1));
                let [r, g, b] = [0, 1, 2].map(|i| rgb[first + i].cast::<f64>() / white::<T>());
                let luma = kr * r + kg * g + kb * b;
                zeros[c] + spans[c] * [luma, (b - luma) / (2.0 - 2.0 * kb), (r - luma) / (2.0 - 2.0 * kr)][c]
            };
            let mean = |c, x: usize, y: usize| {
                let lower = y + usize::from(!settings.takes_upper_row);
                (exact(c, x, y) + exact(c, x + 1, y) + exact(c, x, lower) + exact(c, x + 1, lower)) / 4.0
            };
            let src = upload::<T, C3>(&rgb, size, memory);
            for_each_setting(memory, || {
                let mut planes = sizes.map(|size| Image::<S, C1>::new(size, memory).unwrap());
                let dst = FrameMut::new(Format::NV12, size, planes.each_mut().map(Image::view_mut)).unwrap();
                rgb_to_video(src.view(), dst, settings, STREAM).unwrap();
                for (plane, image) in planes.iter().enumerate() {
                    for (i, sample) in image.view().to_vec(STREAM).unwrap().into_iter().enumerate() {
                        let (x, y, got) =
                            (i % sizes[plane].width, i / sizes[plane].width, sample.cast::<f64>() / place);
                        let want = if plane == 0 { exact(0, x, y) } else { mean(1 + x % 2, x / 2 * 2, 2 * y) };
                        let gap = got - want.min(f64::from((1 << bits) - 1));
                        assert!(got.fract() == 0.0 && gap.abs() < 0.52, "{got} is not {want}: {settings:?} at {size}");
                    }
                }
            });
        }
    }
    check::<u8, u8>(BT601, memory);
    check::<u8, u16>(P010, memory);
    check::<u16, u16>(BT601, memory);
    check::<u16, u16>(LOW_12, memory);
    check::<f16, u16>(P010, memory);
    check::<f16, u16>(LOW_12, memory);
}

fn decodes_by_the_standards(memory: Memory) {
    fn check<S: Scalar + ToRgb<T>, T: Scalar>(settings: VideoSettings, memory: Memory) {
        let ((bits, zeros, spans, place), [kr, kg, kb]) = (quantisation::<S>(settings), settings.standard.weights());
        for size in SIZES.map(|(width, height)| Size::new(width, height)) {
            let (sizes, sample) =
                (planes_of_nv12(size), |plane: usize, i| (random(plane as u64, i) % (1 << bits)) as f64);
            let planes = [0, 1].map(|plane| {
                let samples = (0..sizes[plane].width * sizes[plane].height).map(|i| (sample(plane, i) * place).cast());
                upload::<S, C1>(&samples.collect::<Vec<_>>(), sizes[plane], memory)
            });
            let src = Frame::new(Format::NV12, size, &planes.each_ref().map(Image::view)).unwrap();
            for_each_setting(memory, || {
                let mut dst = Image::<T, C4>::new(size, memory).unwrap();
                video_to_rgb(src, dst.view_mut(), settings, STREAM).unwrap();
                for (i, pixel) in dst.view().to_vec(STREAM).unwrap().chunks(4).enumerate() {
                    let first = i / size.width / 2 * sizes[1].width + i % size.width / 2 * 2;
                    let samples = [sample(0, i), sample(1, first), sample(1, first + 1)];
                    let [y, u, v] = [0, 1, 2].map(|c| (samples[c] - zeros[c]) / spans[c]);
                    let (r, b) = (y + (2.0 - 2.0 * kr) * v, y + (2.0 - 2.0 * kb) * u);
                    for (got, want) in pixel.iter().zip([r, (y - kr * r - kb * b) / kg, b, 1.0]) {
                        let (want, allowed) =
                            if T::INTEGER { (want.clamp(0.0, 1.0) * white::<T>(), 0.52) } else { (want, 1e-3) };
                        assert!(
                            (got.cast::<f64>() - want).abs() < allowed,
                            "{got:?} is not {want}: {settings:?} at {size}"
                        );
                    }
                }
            });
        }
    }
    check::<u8, u8>(BT601, memory);
    check::<u16, u8>(P010, memory);
    check::<u16, u16>(BT601, memory);
    check::<u16, u16>(LOW_12, memory);
    check::<u16, f16>(P010, memory);
}

fn ten_bits_are_packed_uyvy(memory: Memory) {
    let settings = VideoSettings { bits: 10, has_low_bits: true, range: YuvRange::Full, ..VideoSettings::DEFAULT };
    for (turn, (width, height)) in SIZES.into_iter().enumerate() {
        let (size, even, left) = (Size::new(width, height), Size::new(width.next_multiple_of(2), height), turn % 4);
        // An odd width repeats its last pixel.
        let own = colours::<u16>(size);
        let repeated: Vec<_> = own
            .chunks(3 * width)
            .flat_map(|row| [row, &row[3 * width - 3..]].concat()[..3 * even.width].to_vec())
            .collect();
        let (src, mut uyvy) = (
            upload::<u16, C3>(&own, size, memory),
            Image::<u16, C1>::new(Size::new(2 * even.width, height), memory).unwrap(),
        );
        let dst = FrameMut::new(Format::UYVY, even, [uyvy.view_mut()]).unwrap();
        rgb_to_video(upload::<u16, C3>(&repeated, even, memory).view(), dst, settings, STREAM).unwrap();
        let (samples, mut rgb) = (uyvy.view().to_vec(STREAM).unwrap(), Image::<u16, C3>::new(even, memory).unwrap());
        video_to_rgb(Frame::new(Format::UYVY, even, &[uyvy.view()]).unwrap(), rgb.view_mut(), settings, STREAM)
            .unwrap();
        let decoded = rgb.view().roi(Rect::new(0, 0, width, height)).unwrap().to_vec(STREAM).unwrap();

        for format in [Format::UYVP, Format::UYVP_LITTLE_ENDIAN] {
            let (row_bytes, place) = (
                even.width / 2 * 5,
                |bit: usize, count: usize| if format == Format::UYVP { count - 1 - bit } else { bit },
            );
            let (whole, roi) = (Size::new(row_bytes + 7, height), Rect::new(left, 0, row_bytes, height));
            let mut want = vec![0x5a; whole.width * height];
            for (row, samples) in want.chunks_mut(whole.width).zip(samples.chunks(2 * even.width)) {
                row[left..][..row_bytes].fill(0);
                for bit in 0..8 * row_bytes {
                    row[left + bit / 8] |=
                        u8::from(samples[bit / 10] >> place(bit % 10, 10) & 1 == 1) << place(bit % 8, 8);
                }
            }
            for_each_setting(memory, || {
                let mut bytes = upload::<u8, C1>(&vec![0x5a; want.len()], whole, memory);
                let dst = FrameMut::of_ten_bits(format, size, bytes.view_mut().roi(roi).unwrap()).unwrap();
                rgb_to_video(src.view(), dst, settings, STREAM).unwrap();
                assert_same(&bytes.view().to_vec(STREAM).unwrap(), &want, |_| format!("{format:?} at {size}"));
                let (packed, mut rgb) = (bytes.view().roi(roi).unwrap(), Image::<u16, C3>::new(size, memory).unwrap());
                video_to_rgb(Frame::of_ten_bits(format, size, packed).unwrap(), rgb.view_mut(), settings, STREAM)
                    .unwrap();
                assert_same(&rgb.view().to_vec(STREAM).unwrap(), &decoded, |_| format!("{format:?} at {size}"));
            });
        }
    }
}

fn refuses_what_does_not_fit(memory: Memory) {
    let (size, bytes) = (Size::new(2, 1), upload::<u8, C1>(&[0; 5], Size::new(5, 1), memory));
    let (uyvp, mut rgb) =
        (Frame::of_ten_bits(Format::UYVP, size, bytes.view()).unwrap(), Image::<u16, C3>::new(size, memory).unwrap());
    let is_refused = |result| matches!(result, Err(Error::Setting { .. }));
    for bits in [7, 11] {
        assert!(is_refused(video_to_rgb(uyvp, rgb.view_mut(), VideoSettings { bits, ..BT601 }, STREAM)));
    }
    assert!(is_refused(twist(uyvp, rgb.view_mut(), &Default::default(), Default::default(), STREAM)));
    assert!(matches!(Frame::of_ten_bits(Format::UYVP, Size::new(3, 1), bytes.view()), Err(Error::SizeMismatch(..))));
    let (with_alpha, mut narrow) =
        (upload::<u16, C4>(&[0; 8], size, memory), Image::<u8, C4>::new(size, memory).unwrap());
    assert!(is_refused(video_to_rgb(with_alpha.view(), narrow.view_mut(), BT601, STREAM)));
}

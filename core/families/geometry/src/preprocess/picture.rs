//! The sources of preprocessing, and how their samples become RGB or grey.

use std::marker::PhantomData;

use oxpp_base::numeric::Scalar;
use oxpp_base::{ElementType, Error, Rect, Result, Table, type_table};
use oxpp_loops::frame::{AnyFrame, Decode, Decoding, Frame, Planes, Real, Standard, Stretch, Subsampling, YuvRange};

use crate::resize::RESIZERS;
use crate::resize::cpu::BandFunction;

type Weigh = fn(Stretch<'_>, &[[f32; 5]; 4]) -> usize;

type_table! {
    /// The element types of a [`Picture`].
    trait PictureElement: Scalar;
    static WEIGHERS: Table<ElementType, Weigh> {
        [u8] => weigh_bytes;
        [u16] => weigh_words;
    }
}

/// A frame, or a part of one, with the meaning of its samples.
#[derive(Clone, Copy, Debug)]
pub struct Picture<'a> {
    pub(super) frame: Planes,
    pub(super) crop: Rect,
    pub(super) sum: BandFunction,
    weigh: Weigh,
    yuv: Option<(Standard, YuvRange)>,
    borrow: PhantomData<&'a [u8]>,
}

impl<'a> Picture<'a> {
    /// RGB in any order and layout, or grey. A fourth component is ignored. 16-bit white is 65535.
    pub fn rgb<T: PictureElement>(frame: impl Into<Frame<'a, T>>) -> Result<Self> {
        Self::rgb_any(frame.into().into())
    }

    /// [`rgb`](Self::rgb) for a type that is known at run time.
    pub fn rgb_any(frame: AnyFrame<'a>) -> Result<Self> {
        let fits = |frame: &Planes| frame.components() != 2 && frame.format.subsampling() == Subsampling::S444;
        Self::new(frame, None, fits)
    }

    /// Luma and chroma in any format. 16-bit samples have ten bits at the top, as in P010.
    /// Each pixel takes its chroma sample unfiltered.
    pub fn yuv<T: PictureElement>(frame: impl Into<Frame<'a, T>>, standard: Standard, range: YuvRange) -> Result<Self> {
        Self::yuv_any(frame.into().into(), standard, range)
    }

    /// [`yuv`](Self::yuv) for a type that is known at run time.
    pub fn yuv_any(frame: AnyFrame<'a>, standard: Standard, range: YuvRange) -> Result<Self> {
        Self::new(frame, Some((standard, range)), |frame| frame.components() >= 3 && !frame.format.has_ten_bits())
    }

    fn new(frame: AnyFrame<'a>, yuv: Option<(Standard, YuvRange)>, fits: fn(&Planes) -> bool) -> Result<Self> {
        let refusal =
            Error::Setting { name: "a picture's frame", rule: "one image, with the components of its colours" };
        let frame = frame.planes().filter(|frame| !frame.batched && fits(frame)).ok_or(refusal)?;
        let crop = Rect { size: frame.size, ..Rect::default() };
        let (&weigh, sum) = (WEIGHERS.get(frame.element_type)?, RESIZERS.get(frame.element_type)?.cpu);
        Self { frame, crop, sum, weigh, yuv, borrow: PhantomData }.cropped(crop)
    }

    /// A part of it, at any place and of any size but none. Nothing outside that affects the result.
    pub fn cropped(self, Rect { origin, size }: Rect) -> Result<Self> {
        let Rect { origin: before, size: whole } = self.crop;
        if size.is_empty() {
            return Err(Error::Empty);
        }
        if origin.x.saturating_add(size.width) > whole.width || origin.y.saturating_add(size.height) > whole.height {
            return Err(Error::OutOfBounds);
        }
        Ok(Self { crop: Rect::new(before.x + origin.x, before.y + origin.y, size.width, size.height), ..self })
    }

    /// How to get RGB, or `grey`, in the frame's own element type, and how many components that gives.
    pub(super) fn decoding(&self, grey: bool) -> (Decoding, usize) {
        let wide = self.frame.element.size() == 2;
        let rows = match self.yuv {
            None if grey && self.frame.components() > 1 => {
                let [red, green, blue] = Standard::Bt601.weights();
                [[red, green, blue, 0.0]; 3]
            }
            None => {
                let matrix = std::array::from_fn(|c| std::array::from_fn(|i| f32::from(i == c)));
                return (Decoding { function: |_, _| 0, matrix }, self.frame.components().min(3));
            }
            Some((standard, range)) => yuv_rows(standard, range, wide, grey),
        };
        // The loop truncates.
        let row = |c: usize| rows[c % 3].map(|weight| weight as f32);
        let matrix = std::array::from_fn(|c| [row(c)[0], row(c)[1], row(c)[2], 0.0, row(c)[3] + 0.5]);
        (Decoding { function: self.weigh, matrix }, if grey { 1 } else { 3 })
    }
}

/// For red, green and blue: the weights of Y, Cb and Cr, and a constant.
fn yuv_rows(standard: Standard, range: YuvRange, wide: bool, grey: bool) -> [[f64; 4]; 3] {
    let (level, white, full) = if wide { (256.0, 65535.0, f64::from(1023 << 6)) } else { (1.0, 255.0, 255.0) };
    let (black, luma, chroma) = match range {
        YuvRange::Limited => (16.0 * level, white / (219.0 * level), white / (224.0 * level)),
        YuvRange::Full => (0.0, white / full, white / full),
    };
    let [red, green, blue] = standard.weights();
    let (from_cb, from_cr) = (2.0 * (1.0 - blue) * chroma, 2.0 * (1.0 - red) * chroma);
    let colours = [[0.0, from_cr], [-from_cb * blue / green, -from_cr * red / green], [from_cb, 0.0]];
    let colours = if grey { [[0.0; 2]; 3] } else { colours };
    colours.map(|[cb, cr]| [luma, cb, cr, -black * luma - 128.0 * level * (cb + cr)])
}

/// The first component comes last, so that the pixels of a chroma sample share the rest.
#[derive(Clone, Copy)]
struct Weights([[f32; 5]; 4]);

impl Decode for Weights {
    #[inline(always)]
    fn of<V: Real>(self, [a, b, c]: [V; 3]) -> [V; 3] {
        let mut results = [a; 3];
        for (result, row) in results.iter_mut().zip(self.0) {
            *result = a.times_plus(row[0], b.times_plus(row[1], c.times_plus(row[2], c.constant(row[4]))));
        }
        results
    }
}

fn weigh_bytes(stretch: Stretch<'_>, matrix: &[[f32; 5]; 4]) -> usize {
    let weights = Weights(*matrix);
    stretch.decode(weights)
}

fn weigh_words(stretch: Stretch<'_>, matrix: &[[f32; 5]; 4]) -> usize {
    let weights = Weights(*matrix);
    stretch.convert::<u16, 3, 3>(
        #[inline(always)]
        move |components| weights.of(components),
    )
}

//! RGB in 16 bits. Twin of `packed.cuh`.

use bytemuck::{cast_slice, cast_slice_mut};
use oxpp_base::simd::dispatch;
use oxpp_base::{AnyView, AnyViewMut, C1, Result, Stream, View, ViewMut, require, settings, shared_types};
use oxpp_loops::frame::{AnyFrame, AnyFrameMut, Conversion, Frame, FrameCall, FrameMut, Stretch};

use crate::conversion::conversion;
use crate::fixed::luma;

settings! {
    /// The bits of red, green and blue in a pixel of 16. Blue has the lowest.
    enum PackedRgb {
        /// Five, six and five.
        Rgb565,
        /// Five of each. The highest bit says whether the pixel is opaque.
        Rgb555,
    }

    /// The settings of the conversions to and from RGB in 16 bits.
    struct PackedRgbSettings {
        /// The bits of each colour.
        format: PackedRgb = PackedRgb::Rgb565,
        /// Whether unpacking leaves a byte's low bits zero. Otherwise they repeat its high ones, so that white is 255.
        pads_with_zeros: bool = false,
    }
}

shared_types! {
    /// A pixel's fields.
    struct PackedTerms {
        /// Five or six.
        green_bits: u32,
        /// The bits of a byte in which its high ones may be repeated.
        repeated: u32,
        /// Whether the bytes have one component.
        is_grey: bool,
    }
}

impl PackedTerms {
    fn new(settings: PackedRgbSettings, components: usize) -> Result<Self> {
        require(components != 2, "the components", "one, three or four")?;
        Ok(Self {
            green_bits: if settings.format == PackedRgb::Rgb565 { 6 } else { 5 },
            repeated: if settings.pads_with_zeros { 0 } else { 0xff },
            is_grey: components == 1,
        })
    }

    #[inline(always)]
    fn pack(self, [red, green, blue, alpha]: [u16; 4]) -> u16 {
        let upper = (red >> 3 | alpha.min(1) << 5).wrapping_shl(self.green_bits);
        blue >> 3 | (upper | green.wrapping_shr(8_u32.wrapping_sub(self.green_bits))) << 5
    }

    #[inline(always)]
    fn byte(self, field: u16, bits: u32) -> u16 {
        let high = field.wrapping_shl(8_u32.wrapping_sub(bits)) & 0xff;
        high | high.wrapping_shr(bits) & self.repeated as u16
    }

    #[inline(always)]
    fn unpack(self, pixel: u16) -> [u16; 4] {
        // The bit above red is set where there is no room for it.
        let upper = (pixel >> 5 | 1 << 11).wrapping_shr(self.green_bits);
        [self.byte(upper, 5), self.byte(pixel >> 5, self.green_bits), self.byte(pixel, 5), (upper >> 5 & 1) * 255]
    }
}

static PACK: Conversion<PackedTerms> = conversion!(PackRgb<u8, u16>: FRAMES_FULL => FRAMES_GREY, pack_rows);
static UNPACK: Conversion<PackedTerms> = conversion!(UnpackRgb<u16, u8>: FRAMES_GREY => FRAMES_FULL, unpack_rows);

/// Writes the high bits of each colour of `src`, or of its grey, to `dst`. A bit for alpha is set where the source has
/// one that is not zero.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size, and
/// [`Setting`](oxpp_base::Error::Setting) for a frame that is subsampled, or has two components.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let (src, mut out) = (View::<u8, C3>::from_row(&[255, 0, 8])?, [0]);
/// colour::pack_rgb(src, ViewMut::from_row(&mut out)?, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(out, [0xf801]);
/// # Ok::<(), Error>(())
/// ```
pub fn pack_rgb<'a>(
    src: impl Into<Frame<'a, u8>>,
    dst: ViewMut<'_, u16, C1>,
    settings: PackedRgbSettings,
    stream: Stream,
) -> Result<()> {
    pack_rgb_any(src.into().into(), dst.into(), settings, stream)
}

/// [`pack_rgb`] for types that are known at run time.
pub fn pack_rgb_any(src: AnyFrame<'_>, dst: AnyViewMut<'_>, settings: PackedRgbSettings, stream: Stream) -> Result<()> {
    let call = FrameCall::new(src, dst.into());
    let terms = PackedTerms::new(settings, call.src().components())?;
    PACK.run(call, &terms, stream)
}

/// Undoes [`pack_rgb`], from `src` to `dst`. An output of one component gets BT.601's luma.
///
/// # Errors
/// Those of [`pack_rgb`].
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let (src, mut out) = (View::from_row(&[0xf801])?, [0; 3]);
/// colour::unpack_rgb(src, ViewMut::<u8, C3>::from_row(&mut out)?, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(out, [255, 0, 8]);
/// # Ok::<(), Error>(())
/// ```
pub fn unpack_rgb<'a>(
    src: View<'_, u16, C1>,
    dst: impl Into<FrameMut<'a, u8>>,
    settings: PackedRgbSettings,
    stream: Stream,
) -> Result<()> {
    unpack_rgb_any(src.into(), dst.into().into(), settings, stream)
}

/// [`unpack_rgb`] for types that are known at run time.
pub fn unpack_rgb_any(
    src: AnyView<'_>,
    dst: AnyFrameMut<'_>,
    settings: PackedRgbSettings,
    stream: Stream,
) -> Result<()> {
    let terms = PackedTerms::new(settings, dst.planes().components())?;
    UNPACK.run(FrameCall::computing_alpha(src.into(), dst), &terms, stream)
}

fn pack_rows(stretch: Stretch<'_>, &terms: &PackedTerms) -> usize {
    let Stretch { token, inputs: [&[r, g, b, a], _], outputs: [pixels, ..], .. } = stretch;
    let [g, b] = if terms.is_grey { [r, r] } else { [g, b] };
    dispatch!(token, simd => {
        let (terms, colours) = (terms, r.iter().zip(g).zip(b).zip(a));
        for (pixel, (((&r, &g), &b), &a)) in cast_slice_mut(pixels).iter_mut().zip(colours) {
            *pixel = terms.pack([r.into(), g.into(), b.into(), a.into()]);
        }
    });
    1
}

fn unpack_rows(stretch: Stretch<'_>, &terms: &PackedTerms) -> usize {
    let Stretch { token, inputs: [&[pixels, ..], _], outputs: [r, g, b, a], .. } = stretch;
    dispatch!(token, simd => {
        let (terms, pixels) = (terms, cast_slice::<u8, u16>(pixels));
        if terms.is_grey {
            for (grey, &pixel) in r.iter_mut().zip(pixels) {
                let [r, g, b, _] = terms.unpack(pixel);
                *grey = luma([r, g, b]) as u8;
            }
            return 1;
        }
        for ((((r, g), b), a), &pixel) in r.iter_mut().zip(g.iter_mut()).zip(b.iter_mut()).zip(a.iter_mut()).zip(pixels) {
            let colour = terms.unpack(pixel);
            (*r, *g, *b, *a) = (colour[0] as u8, colour[1] as u8, colour[2] as u8, colour[3] as u8);
        }
        4
    })
}

#[cfg(test)]
mod tests {
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate::testing::small_and_large;
    use crate::*;

    on_each_device!(rust_only_packed_pixels_survive_a_round_trip);

    fn rust_only_packed_pixels_survive_a_round_trip(memory: Memory) {
        small_and_large(memory).for_each(|size| check(memory, size));
    }

    fn check(memory: Memory, size: Size) {
        let given = noise::<u16>(1, size.width * size.height);
        for_each_setting(memory, || {
            for (format, bits, pads_with_zeros) in [(PackedRgb::Rgb565, 6, false), (PackedRgb::Rgb555, 5, true)] {
                let (src, settings) = (upload(&given, size, memory), PackedRgbSettings { format, pads_with_zeros });
                let mut bytes = Image::<u8, C4>::new(size, memory).unwrap();
                let (mut grey, mut back) =
                    (Image::<u8, C1>::new(size, memory).unwrap(), Image::new(size, memory).unwrap());
                unpack_rgb(src.view(), bytes.view_mut(), settings, STREAM).unwrap();
                unpack_rgb(src.view(), grey.view_mut(), settings, STREAM).unwrap();
                pack_rgb(bytes.view(), back.view_mut(), settings, STREAM).unwrap();
                assert_eq!(back.view().to_vec(STREAM).unwrap(), given);
                pack_rgb(grey.view(), back.view_mut(), settings, STREAM).unwrap();
                let (bytes, grey) = (bytes.view().to_vec(STREAM).unwrap(), grey.view().to_vec(STREAM).unwrap());
                for (i, packed) in back.view().to_vec(STREAM).unwrap().into_iter().enumerate() {
                    let field = |first: u32, bits: u32| {
                        let high = (given[i] >> first << (8 - bits)) as u8;
                        if pads_with_zeros { high } else { high + (high >> bits) }
                    };
                    let [r, g, b] = [field(5 + bits, 5), field(5, bits), field(0, 5)];
                    assert_eq!(bytes[4 * i..][..4], [r, g, b, if bits == 6 || given[i] >= 0x8000 { 255 } else { 0 }]);
                    let exact = 0.299 * f64::from(r) + 0.587 * f64::from(g) + 0.114 * f64::from(b);
                    assert!((f64::from(grey[i]) - exact).abs() < 0.51);
                    let level = u16::from(grey[i]);
                    assert_eq!(packed, level >> 3 << (5 + bits) | level >> (8 - bits) << 5 | level >> 3);
                }
            }
        });
    }
}

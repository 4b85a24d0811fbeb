//! One table for all colours of bytes, such as a transfer curve. Twin of `gamma.cuh`.

use std::sync::LazyLock;

use oxpp_base::{Result, Stream, shared_types};
use oxpp_loops::frame::{AnyFrame, AnyFrameMut, Conversion, Frame, FrameCall, FrameMut, Stretch};

use crate::conversion::conversion;
use crate::tables::check_table_count;

shared_types! {
    /// A table that travels with the launch.
    struct ByteTableTerms {
        /// Each level's result.
        table: [u8; 256],
        /// How many are looked up.
        components: u32,
    }
}

static LOOKUP_BYTES: Conversion<ByteTableTerms> =
    conversion!(LookupBytes: FRAMES_FULL_TABULATED => FRAMES_FULL, byte_rows);

/// Writes the entry of `table` for each component of `src` to `dst`. A fourth component passes through.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the frames differ in size, and
/// [`Setting`](oxpp_base::Error::Setting) if they are subsampled, or differ in their components but for alpha.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let (src, mut out) = (View::<u8, C3>::from_row(&[0, 1, 255])?, [0; 3]);
/// let dst = ViewMut::<u8, C3>::from_row(&mut out)?;
/// colour::lookup_bytes(src, dst, &std::array::from_fn(|x| 255 - x as u8), Stream::DEFAULT)?;
/// assert_eq!(out, [255, 254, 0]);
/// # Ok::<(), Error>(())
/// ```
pub fn lookup_bytes<'a>(
    src: impl Into<Frame<'a, u8>>,
    dst: impl Into<FrameMut<'a, u8>>,
    table: &[u8; 256],
    stream: Stream,
) -> Result<()> {
    lookup_bytes_any(src.into().into(), dst.into().into(), table, stream)
}

/// [`lookup_bytes`] for types that are known at run time.
pub fn lookup_bytes_any(src: AnyFrame<'_>, dst: AnyFrameMut<'_>, table: &[u8; 256], stream: Stream) -> Result<()> {
    let call = FrameCall::new(src, dst);
    let components = call.dst().components().min(3);
    check_table_count(&call, components)?;
    LOOKUP_BYTES.run(call, &ByteTableTerms { table: *table, components: components as u32 }, stream)
}

fn byte_rows(stretch: Stretch<'_>, terms: &ByteTableTerms) -> usize {
    match terms.components {
        1 => stretch.translate([&terms.table]),
        2 => stretch.translate([&terms.table; 2]),
        _ => stretch.translate([&terms.table; 3]),
    }
}

fn tabulate(curve: fn(f64) -> f64) -> [u8; 256] {
    std::array::from_fn(|level| (255.0 * curve(level as f64 / 255.0)).round() as u8)
}

/// BT.709's transfer curve for each linear level, rounded.
pub fn bt709_transfer() -> &'static [u8; 256] {
    static TABLE: LazyLock<[u8; 256]> =
        LazyLock::new(|| tabulate(|x| if x < 0.018 { 4.5 * x } else { 1.099 * x.powf(0.45) - 0.099 }));
    &TABLE
}

static BT709_INVERSE: LazyLock<[u8; 256]> =
    LazyLock::new(|| tabulate(|x| if x < 0.081 { x / 4.5 } else { ((x + 0.099) / 1.099).powf(1.0 / 0.45) }));

/// Applies BT.709's transfer curve to the linear colours of `src`, and writes them rounded to `dst`.
///
/// # Errors
/// Those of [`lookup_bytes`].
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let (src, mut out) = (View::<u8, C3>::from_row(&[2, 46, 255])?, [0; 3]);
/// let dst = ViewMut::<u8, C3>::from_row(&mut out)?;
/// colour::gamma_forward(src, dst, Stream::DEFAULT)?;
/// assert_eq!(out, [9, 104, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn gamma_forward<'a>(
    src: impl Into<Frame<'a, u8>>,
    dst: impl Into<FrameMut<'a, u8>>,
    stream: Stream,
) -> Result<()> {
    gamma_forward_any(src.into().into(), dst.into().into(), stream)
}

/// [`gamma_forward`] for types that are known at run time.
pub fn gamma_forward_any(src: AnyFrame<'_>, dst: AnyFrameMut<'_>, stream: Stream) -> Result<()> {
    lookup_bytes_any(src, dst, bt709_transfer(), stream)
}

/// Undoes [`gamma_forward`], from `src` to `dst`.
///
/// # Errors
/// Those of [`lookup_bytes`].
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let (src, mut out) = (View::<u8, C3>::from_row(&[9, 104, 255])?, [0; 3]);
/// let dst = ViewMut::<u8, C3>::from_row(&mut out)?;
/// colour::gamma_inverse(src, dst, Stream::DEFAULT)?;
/// assert_eq!(out, [2, 46, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn gamma_inverse<'a>(
    src: impl Into<Frame<'a, u8>>,
    dst: impl Into<FrameMut<'a, u8>>,
    stream: Stream,
) -> Result<()> {
    gamma_inverse_any(src.into().into(), dst.into().into(), stream)
}

/// [`gamma_inverse`] for types that are known at run time.
pub fn gamma_inverse_any(src: AnyFrame<'_>, dst: AnyFrameMut<'_>, stream: Stream) -> Result<()> {
    lookup_bytes_any(src, dst, &BT709_INVERSE, stream)
}

#[cfg(test)]
mod tests {
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate::testing::*;
    use crate::*;

    on_each_device!(curves_are_bt709s);

    fn curves_are_bt709s(memory: Memory) {
        let ramp: Vec<u8> = (0..768).map(|i| i as u8).collect();
        for_each_setting(memory, || {
            let forward = convert(&ramp, memory, |src, dst| gamma_forward(src, dst, STREAM).unwrap());
            let inverse = convert(&ramp, memory, |src, dst| gamma_inverse(src, dst, STREAM).unwrap());
            for (i, x) in ramp.iter().map(|&level| f64::from(level) / 255.0).enumerate() {
                assert!(is_nearest(forward[i], 255.0 * if x < 0.018 { 4.5 * x } else { 1.099 * x.powf(0.45) - 0.099 }));
                let linear = if x < 0.081 { x / 4.5 } else { ((x + 0.099) / 1.099).powf(1.0 / 0.45) };
                assert!(is_nearest(inverse[i], 255.0 * linear));
            }
            let mut grey = upload::<u8, C1>(&ramp, Size::new(768, 1), memory);
            gamma_forward(InPlace, grey.view_mut(), STREAM).unwrap();
            assert_eq!(grey.view().to_vec(STREAM).unwrap(), forward);
        });
    }
}

//! Tables of one component: curves, palettes and gamma. Twin of `lookup.cuh`.

use std::slice;
use std::sync::LazyLock;

use bytemuck::{bytes_of, cast, cast_slice, cast_slice_mut, pod_read_unaligned};

pub use super::curve::Level;
use super::curve::on_curve;
use super::{Frame, FrameMut, frame_operation};
use oxpp_base::os::memory;
use oxpp_base::simd::table::translate;
use oxpp_loops::frame::{Args, Call, Conversion, Fourth, Stretch, conversion};
use oxpp_base::numeric::Scalar;
use oxpp_base::{C1, Element, Error, Location, Result, Stream, View};

/// How a curve's points are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joined {
    /// Each value holds up to the next level.
    Steps,
    /// By lines.
    Linear,
    /// Each pair by the natural spline through it and its two neighbours.
    Cubic,
}

/// One component's points, in the first rows of two views that are where the images are.
#[derive(Clone, Copy, Debug)]
pub struct Curve<'a, L> {
    /// The inputs, rising.
    pub levels: View<'a, L, C1>,
    /// Their outputs.
    pub values: View<'a, L, C1>,
}

frame_operation! {
    /// The element types of [`lookup`].
    Lookup: (FRAMES_FULL or FRAMES_GREY) => FRAMES_FULL, lookup_rows for u16, i16, f32;
}

impl Lookup for u8 {
    const CONVERSION: &'static Conversion =
        conversion!(Lookup<u8>: (FRAMES_FULL_TABULATED or FRAMES_GREY_TABULATED) => FRAMES_FULL, byte_rows);
}

/// An element type, and that of the points of its curves.
pub trait Leveled: Lookup {
    /// `i32` for integers.
    type Level: Level;

    #[doc(hidden)]
    const SPLINES: &'static Conversion = Self::CONVERSION;
}

impl Leveled for u8 {
    type Level = i32;
}

macro_rules! leveled {
    ($($type:ty: $level:ty),*) => {$(
        impl Leveled for $type {
            type Level = $level;
            const SPLINES: &'static Conversion = conversion!(LookupSplines<$type>: (FRAMES_FULL_TABULATED or FRAMES_GREY_TABULATED) => FRAMES_FULL, lookup_rows::<$type>);
        }
    )*};
}

leveled!(u16: i32, i16: i32, f32: f32);

/// The first `count` elements of a table.
pub(super) fn table_start<T: Element>(table: &View<'_, T, C1>, count: usize) -> Result<*mut u8> {
    let given = if table.size().is_empty() { 0 } else { table.size().width };
    if given < count { Err(Error::TooFewValues { given, needed: count }) } else { Ok(table.plane.data) }
}

fn run<T: Lookup>(
    conversion: &Conversion,
    src: Frame<'_, T>,
    dst: FrameMut<'_, T>,
    args: &Args,
    tables: &[Location],
    stream: Stream,
) -> Result<()> {
    let count = table_count(args);
    if [dst.components_from(&src), dst.planes.components()].iter().any(|&has| has != count && (has, count) != (4, 3)) {
        return Err(Error::Setting { name: "the tables", rule: "one for each component, but for alpha" });
    }
    dst.run(conversion, src, args, tables, stream)
}

/// Maps each component by its curve. A value passes through unless it is from the first level up to, and
/// not at, the last. A `u8` curve whose levels are 0 to 255 is a plain table, and maps 255 too. Integers are
/// truncated, and saturate.
pub fn lookup<'a, T: Leveled, const N: usize>(
    src: impl Into<Frame<'a, T>>,
    dst: impl Into<FrameMut<'a, T>>,
    curves: &[Curve<'_, T::Level>; N],
    joined: Joined,
    stream: Stream,
) -> Result<()> {
    const { assert!(N >= 1 && N <= 4, "there must be one to four curves") };
    let mut args = Args { mode: [TABLE_STEPS, TABLE_LINEAR, TABLE_CUBIC][joined as usize], ..Args::default() };
    for (table, Curve { levels, values }) in args.tables.iter_mut().zip(curves) {
        let count = levels.size().width.max(2);
        *table = LookupTable {
            levels: table_start(levels, count)?,
            values: table_start(values, count)?,
            count: count as u32,
        };
    }
    let locations = curves.map(|curve| [curve.levels.location(), curve.values.location()]);
    let conversion = if joined == Joined::Cubic { T::SPLINES } else { T::CONVERSION };
    run(conversion, src.into(), dst.into(), &args, locations.as_flattened(), stream)
}

/// The element types of [`palette`] and [`colourise`].
pub trait Index: Lookup + Colourise {}

impl Index for u8 {}
impl Index for u16 {}

fn palette_table<T, V: Element>(table: &View<'_, V, C1>, bits: u32, lanes: usize) -> Result<LookupTable> {
    if !(1..=8 * size_of::<T>() as u32).contains(&bits) {
        return Err(Error::Setting { name: "the bits of an index", rule: "from 1 to all of an element's" });
    }
    Ok(LookupTable { values: table_start(table, lanes << bits)?, count: 1 << bits, ..LookupTable::default() })
}

/// Replaces each component by the entry of its table that its lowest `bits` choose.
pub fn palette<'a, T: Index, const N: usize>(
    src: impl Into<Frame<'a, T>>,
    dst: impl Into<FrameMut<'a, T>>,
    tables: &[View<'_, T, C1>; N],
    bits: u32,
    stream: Stream,
) -> Result<()> {
    const { assert!(N >= 1 && N <= 4, "there must be one to four tables") };
    let mut args = Args { mode: TABLE_PALETTE, ..Args::default() };
    for (table, view) in args.tables.iter_mut().zip(tables) {
        *table = palette_table::<T, T>(view, bits, 1)?;
    }
    run(<T as Lookup>::CONVERSION, src.into(), dst.into(), &args, &tables.map(|table| table.location()), stream)
}

/// BT.709's curve and its inverse, truncated.
pub(super) static GAMMA_FORWARD: LazyLock<[u8; 256]> =
    LazyLock::new(|| tabulate(|x| if x < 0.018 { 4.5 * x } else { 1.099 * x.powf(0.45) - 0.099 }));
static GAMMA_INVERSE: LazyLock<[u8; 256]> =
    LazyLock::new(|| tabulate(|x| if x < 0.0812 { 0.2222 * x } else { ((x + 0.099) / 1.099).powf(2.22) }));

fn tabulate(curve: fn(f64) -> f64) -> [u8; 256] {
    // White must not fall just short of 255.
    std::array::from_fn(|level| (255.0 * curve(level as f64 / 255.0) + 1e-9) as u8)
}

pub(super) fn inline_table(table: &[u8; 256]) -> [[u32; 64]; 3] {
    [cast(*table); 3]
}

fn gamma(src: Frame<'_, u8>, dst: FrameMut<'_, u8>, table: &[u8; 256], stream: Stream) -> Result<()> {
    let mut args = Args { mode: TABLE_INLINE, bytes: inline_table(table), ..Args::default() };
    args.tables[..dst.planes.components().min(3)].fill(LookupTable { count: 256, ..LookupTable::default() });
    run(<u8 as Lookup>::CONVERSION, src, dst, &args, &[], stream)
}

/// Applies BT.709's transfer curve to linear colours.
pub fn gamma_forward<'a>(
    src: impl Into<Frame<'a, u8>>,
    dst: impl Into<FrameMut<'a, u8>>,
    stream: Stream,
) -> Result<()> {
    gamma(src.into(), dst.into(), &GAMMA_FORWARD, stream)
}

/// Undoes [`gamma_forward`].
pub fn gamma_inverse<'a>(
    src: impl Into<Frame<'a, u8>>,
    dst: impl Into<FrameMut<'a, u8>>,
    stream: Stream,
) -> Result<()> {
    gamma(src.into(), dst.into(), &GAMMA_INVERSE, stream)
}

/// # Safety
/// `data` must come from a table of a running call's arguments, and `count` be what that table holds.
pub(super) unsafe fn entries<'a, V>(data: *mut u8, count: usize) -> &'a [V] {
    // SAFETY: the caller's promise. The table came from a view, which is host memory as the images are.
    unsafe { slice::from_raw_parts(data.cast(), count) }
}

/// Component `c`'s table as a function.
fn function_of<T: Leveled>(args: &Args, c: usize) -> impl Fn(T) -> T {
    let (LookupTable { levels, values, count }, kind) = (args.tables[c], args.mode);
    let count = count as usize;
    move |x| {
        if kind == TABLE_PALETTE {
            // SAFETY: a palette has `count` elements.
            return unsafe { entries(values, count) }[x.cast::<u32>() as usize & (count - 1)];
        }
        // SAFETY: a curve has `count` levels and values.
        let (levels, values) = unsafe { (entries::<T::Level>(levels, count), entries(values, count)) };
        let index = x.cast::<u32>() as usize;
        let is_own_level = size_of::<T>() == 1 && count == 256 && levels[index] == x.cast();
        if is_own_level { values[index] } else { on_curve(x.cast(), levels, values, kind) }.cast()
    }
}

fn table_count(args: &Args) -> usize {
    args.tables.iter().filter(|table| table.count > 0).count()
}

fn byte_rows(stretch: Stretch<'_>) -> usize {
    let (args, count) = (stretch.args, table_count(stretch.args));
    let tables = stretch.tables(|| match args.mode {
        TABLE_INLINE => args.bytes.as_flattened().to_vec(),
        _ => (0..count)
            .map(|c| function_of::<u8>(args, c))
            .flat_map(|function| cast::<[u8; 256], [u32; 64]>(std::array::from_fn(|x| function(x as u8))))
            .collect(),
    });
    for ((table, from), to) in cast_slice(tables).iter().zip(stretch.inputs[0]).zip(stretch.outputs).take(count) {
        translate(stretch.token, table, from, to);
    }
    count
}

fn lookup_rows<T: Leveled>(stretch: Stretch<'_>) -> usize {
    const VALUES: usize = 1 << 16;
    let (args, count) = (stretch.args, table_count(stretch.args));
    // A curve of 16 bits is worked out for every value, if there are more pixels than that.
    let tabulated = size_of::<T>() == 2 && args.mode != TABLE_PALETTE && stretch.frame_pixels > VALUES;
    let tables: &[u16] = cast_slice(stretch.tables(|| {
        let mut words = memory::filled(0, if tabulated { count * VALUES / 2 } else { 0 });
        for (c, table) in cast_slice_mut::<u32, T>(&mut words).chunks_mut(VALUES).enumerate() {
            let function = function_of::<T>(args, c);
            (0_u32..)
                .zip(table)
                .for_each(|(x, entry)| *entry = function(pod_read_unaligned(&bytes_of(&x)[..size_of::<T>()])));
        }
        words
    }));
    for (c, (from, to)) in stretch.inputs[0].iter().zip(stretch.outputs).enumerate().take(count) {
        if let Some(table) = tables.as_chunks::<VALUES>().0.get(c) {
            cast_slice_mut(to)
                .iter_mut()
                .zip(cast_slice::<u8, u16>(from))
                .for_each(|(to, &x)| *to = table[usize::from(x)]);
        } else {
            let function = function_of::<T>(args, c);
            cast_slice_mut(to).iter_mut().zip(cast_slice(from)).for_each(|(to, &x)| *to = function(x));
        }
    }
    count
}

frame_operation! {
    #[doc(hidden)]
    Colourise: FRAMES_GREY => FRAMES_FULL, colourise_rows for u8, u16;
}

/// Replaces each element by the whole pixel that its lowest `bits` choose. `table` has a byte for each
/// of the output's components in each entry.
pub fn colourise<'a, T: Index>(
    src: View<'_, T, C1>,
    dst: impl Into<FrameMut<'a, u8>>,
    table: View<'_, u8, C1>,
    bits: u32,
    stream: Stream,
) -> Result<()> {
    let dst = dst.into();
    let mut args = Args { mode: dst.planes.components() as u32, ..Args::default() };
    args.tables[0] = palette_table::<T, u8>(&table, bits, dst.planes.components())?;
    let fourth = dst.chosen_fourth().unwrap_or(Fourth::Computed);
    let call = Call { fourth, tables: &[table.location()], ..dst.call_from(src.into(), &args) };
    <T as Colourise>::CONVERSION.run(&call, stream)
}

fn colourise_rows<T: Scalar>(stretch: Stretch<'_>) -> usize {
    let (LookupTable { values, count, .. }, lanes) = (stretch.args.tables[0], stretch.args.mode as usize);
    // SAFETY: the palette has `count` pixels.
    let table = unsafe { entries::<u8>(values, count as usize * lanes) };
    for (c, to) in stretch.outputs.into_iter().enumerate().take(lanes) {
        for (to, index) in to.iter_mut().zip(cast_slice::<u8, T>(stretch.inputs[0][0])) {
            *to = table[(index.cast::<u32>() & (count - 1)) as usize * lanes + c];
        }
    }
    lanes
}

//! Exact Euclidean distance transforms. Twin of `distance.cuh`.
//!
//! A search finds each pixel's nearest site in two passes, down the columns and along the rows. Both are exact, and
//! break ties alike, so every device finds the same site.

mod call;
mod columns;
mod cpu;
mod gpu;
mod outline;
mod params;
mod rows;
#[cfg(test)]
mod tests;

use oxpp_base::ElementType::{F32, F64, U16};
use oxpp_base::cuda::DevicePlane;
use oxpp_base::{
    AnyView, AnyViewMut, C1, C2, Element, ElementType, Error, Location, Result, Scratch, Size, Stream, Table, View,
    ViewMut, require, settings, type_table,
};

use self::call::SiteFinder;
pub use self::params::*;
use crate::catalog;

settings! {
    /// The settings of a distance transform.
    struct DistanceSettings {
        /// The least value of a site.
        least: f64 = 0.0,
        /// The greatest.
        greatest: f64 = 0.0,
        /// Whether distances go to the sites' outline, within pixels. The sites then cover a share of each other pixel,
        /// which falls from 1 beside their values to 0 at black and at white: 1, or an integer type's greatest value.
        antialiases: bool = false,
    }

    /// The settings of a signed distance transform.
    struct SignedDistanceSettings {
        /// A pixel below this is wholly outside.
        cutoff: f64 = 0.0,
        /// Each distance is measured from this far right of its pixel's centre, and this far down. Each is from -1 to 1.
        shift: [f64; 2] = [0.0; 2],
        /// Whether an edge's slant counts towards its place within a pixel.
        antialiases: bool = false,
    }
}

type_table! {
    /// The source types of [`distance_transform`].
    trait HasSites;
    static SITES: Table<ElementType, SiteFinder> {
        [u8, i8, u16, i16, f32, f64] => SiteFinder {
            kernel: catalog::FindRises::<T>::KERNEL,
            cpu: cpu::Readers::of::<T>(),
        };
    }
}

/// The types of distances: `f32`, `f64`, and `u16`, which drops the fraction and saturates.
pub trait Distance: Element {}

impl Distance for u16 {}
impl Distance for f32 {}
impl Distance for f64 {}

/// The source types of [`signed_distance_transform`], and those of its distances: `f32` and `f64`.
pub trait Coverage: Distance {}

impl Coverage for f32 {}
impl Coverage for f64 {}

/// What a distance transform writes, each of the source's size. An image of distances converts into one.
#[derive(Debug)]
pub struct DistanceOutputs<'a, D> {
    /// The distance to the nearest site. With no site it is infinite, or 65535.
    pub distances: Option<ViewMut<'a, D, C1>>,
    /// That site's column and row, which make a Voronoi diagram. With no site both are -1.
    pub sites: Option<ViewMut<'a, i16, C2>>,
    /// The pixel's column and row less its site's. With no site both are -32768.
    pub offsets: Option<ViewMut<'a, i16, C2>>,
}

/// [`DistanceOutputs`] of any type.
#[derive(Debug, Default)]
pub struct AnyDistanceOutputs<'a> {
    /// One channel of `U16`, `F32` or `F64`.
    pub distances: Option<AnyViewMut<'a>>,
    /// Two channels of `I16`.
    pub sites: Option<AnyViewMut<'a>>,
    /// Two channels of `I16`, or of `U16` for the offsets' magnitudes.
    pub offsets: Option<AnyViewMut<'a>>,
}

impl AnyDistanceOutputs<'_> {
    fn has_sites(&self) -> bool {
        self.sites.is_some() || self.offsets.is_some()
    }
}

impl<'a, D> From<ViewMut<'a, D, C1>> for DistanceOutputs<'a, D> {
    fn from(distances: ViewMut<'a, D, C1>) -> Self {
        Self { distances: Some(distances), sites: None, offsets: None }
    }
}

impl<'a, D: Element> From<DistanceOutputs<'a, D>> for AnyDistanceOutputs<'a> {
    fn from(DistanceOutputs { distances, sites, offsets }: DistanceOutputs<'a, D>) -> Self {
        Self { distances: distances.map(Into::into), sites: sites.map(Into::into), offsets: offsets.map(Into::into) }
    }
}

/// The [`Scratch`] memory with which either distance transform allocates no image, on either device.
pub fn distance_scratch_bytes(size: Size) -> usize {
    let [host, device] = [Location::Host, Location::Device].map(|location| call::scratch_bytes(size, location));
    host.max(device).saturating_add(Scratch::ALIGNMENT)
}

/// Finds each pixel's nearest site, which is a pixel whose value is from `least` to `greatest`, and the distance
/// between their centres. Of sites that are equally near, it takes the leftmost, and of those the lower.
///
/// # Errors
/// - [`Setting`](Error::Setting) unless `least` is at most `greatest`.
/// - [`TooLarge`](Error::TooLarge) if sites or offsets are wanted, and a side exceeds 32768.
/// - [`TypeMismatch`](Error::TypeMismatch) for antialiased distances of `u16`.
///
/// ```
/// # use oxpp_base::*; use oxpp_segment::{self as segment, DistanceSettings};
/// let (src, mut distances) = (View::from_row(&[9_u8, 0, 9, 9])?, [0_f32; 4]);
/// let dst = ViewMut::from_row(&mut distances)?.into();
/// segment::distance_transform(src, dst, Scratch::NONE, DistanceSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(distances, [1.0, 0.0, 1.0, 2.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn distance_transform<T: HasSites, D: Distance>(
    src: View<'_, T, C1>,
    dst: DistanceOutputs<'_, D>,
    scratch: Scratch<'_>,
    settings: DistanceSettings,
    stream: Stream,
) -> Result<()> {
    distance_transform_any(src.into(), dst.into(), scratch, settings, stream)
}

/// [`distance_transform`] for types that are known at run time.
pub fn distance_transform_any(
    src: AnyView<'_>,
    dst: AnyDistanceOutputs<'_>,
    scratch: Scratch<'_>,
    settings: DistanceSettings,
    stream: Stream,
) -> Result<()> {
    let (DistanceSettings { least, greatest, antialiases }, element) = (settings, src.pixel().element);
    let finder = SITES.get(element)?;
    require(least <= greatest, "the least value of a site", "at most the greatest")?;
    let images = call::describe(src, &dst, if antialiases { &[F32, F64] } else { &[F32, F64, U16] })?;
    let to_sites = DistanceParams { sites: ValueRange::within(element, least, greatest), ..images };
    let (outline, none) = (OutlineTerms::of_sites(element, least, greatest), DevicePlane::default());
    let apart = [
        DistanceParams { sites: outline.touched, outline, is_to_outline: true, places: none, offsets: none, ..images },
        DistanceParams { distances: none, ..to_sites },
    ];
    let searches =
        if antialiases && dst.distances.is_some() { &apart[..1 + usize::from(dst.has_sites())] } else { &[to_sites] };
    // SAFETY: the searches describe these images, and the table chose the finder by the source's type.
    unsafe { call::run(finder, src, dst, searches, scratch, stream) }
}

/// Gives each pixel's distance to the outline of a shape: positive inside it, and negative outside.
///
/// A value is the share of its pixel that the shape covers, so 0 or less is outside and 1 or more inside. Between two
/// such pixels the outline is halfway. With no outline, distances are infinite. A pixel's site is the nearest that is not
/// wholly on its own side, so one that the outline crosses is its own.
///
/// # Errors
/// - [`Setting`](Error::Setting) if the cutoff is NaN, or a shift is not from -1 to 1.
/// - [`TooLarge`](Error::TooLarge) if sites or offsets are wanted, and a side exceeds 32768.
///
/// ```
/// # use oxpp_base::*; use oxpp_segment::{self as segment, SignedDistanceSettings};
/// let (src, mut distances) = (View::from_row(&[0.0, 0.25, 1.0, 1.0_f32])?, [0_f32; 4]);
/// let dst = ViewMut::from_row(&mut distances)?.into();
/// segment::signed_distance_transform(src, dst, Scratch::NONE, SignedDistanceSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(distances, [-1.25, -0.25, 0.75, 1.75]);
/// # Ok::<(), Error>(())
/// ```
pub fn signed_distance_transform<T: Coverage, D: Coverage>(
    src: View<'_, T, C1>,
    dst: DistanceOutputs<'_, D>,
    scratch: Scratch<'_>,
    settings: SignedDistanceSettings,
    stream: Stream,
) -> Result<()> {
    signed_distance_transform_any(src.into(), dst.into(), scratch, settings, stream)
}

/// [`signed_distance_transform`] for types that are known at run time.
pub fn signed_distance_transform_any(
    src: AnyView<'_>,
    dst: AnyDistanceOutputs<'_>,
    scratch: Scratch<'_>,
    settings: SignedDistanceSettings,
    stream: Stream,
) -> Result<()> {
    let (SignedDistanceSettings { cutoff, shift, antialiases }, element) = (settings, src.pixel().element);
    let finder = if element.is_integer() { Err(Error::unsupported(&element)) } else { SITES.get(element) }?;
    require(!cutoff.is_nan(), "the cutoff", "a number")?;
    require(shift.iter().all(|shift| shift.abs() <= 1.0), "a shift", "from -1 to 1")?;
    let outline = OutlineTerms { is_antialiased: antialiases, ..OutlineTerms::of_coverage(element, cutoff, shift) };
    let both = DistanceParams { outline, is_to_outline: true, ..call::describe(src, &dst, &[F32, F64])? };
    let searches = [
        DistanceParams { sites: outline.touched, ..both },
        DistanceParams { sites: outline.full, is_inner: true, ..both },
    ];
    // SAFETY: the searches describe these images, and the table chose the finder by the source's type.
    unsafe { call::run(finder, src, dst, &searches, scratch, stream) }
}

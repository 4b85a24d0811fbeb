//! The frame loop: each output pixel's components are a function of the source pixel's, whatever the
//! two frames' formats.
//!
//! The loop unpacks any format into components at full resolution and packs the results, so an
//! operation is compiled once for all layouts, orders and subsamplings.

mod ahead;
mod cpu;
mod format;
mod gpu;
mod packing;
mod planes;
mod reader;
mod shared_chroma;
mod stretch;
mod unpack;

pub use format::{Format, Subsampling};
pub use oxpp_kernels::params::ColourArgs as Args;
pub use planes::Planes;
pub use reader::{Decoding, READ_ALIGNMENT, ReadBuffers, Reader};
pub use shared_chroma::{Decode, Real};
pub use stretch::{BLOCK, STEP, STRETCH_BYTES, Stretch};

use oxpp_base::{Error, Location, Plane, Result, Stream, Temporaries};

/// One operation on one pair of types, for both back ends.
pub struct Conversion {
    kernel: &'static Kernel,
    /// For frames of one component. It may be the same.
    grey_kernel: &'static Kernel,
    /// Returns how many leading components it wrote. The source's others pass through.
    cpu: fn(Stretch<'_>) -> usize,
    /// The `FRAMES_` sets of its source and its output.
    frames: [u32; 2],
}

/// A `&'static Conversion` from a kernel of the catalog and a CPU function. A source of `(FRAMES or GREY)` names a
/// second kernel, for one component.
macro_rules! conversion {
    ($kernel:ident $(<$type:ty>)?: $from:ident => $to:ident, $cpu:expr) => {
        $crate::frame::conversion!(@ $kernel $(<$type>)?: $from => $to, $from => $to, $cpu)
    };
    ($kernel:ident $(<$type:ty>)?: ($from:ident or $grey:ident) => $to:ident, $cpu:expr) => {
        $crate::frame::conversion!(@ $kernel $(<$type>)?: $from => $to, $grey => FRAMES_GREY, $cpu)
    };
    (@ $kernel:ident $(<$type:ty>)?: $from:ident => $to:ident, $grey_from:ident => $grey_to:ident, $cpu:expr) => {{
        use oxpp_kernels::{catalog, params};
        type Kernel = catalog::$kernel<$($type,)? { params::$from }, { params::$to }>;
        type GreyKernel = catalog::$kernel<$($type,)? { params::$grey_from }, { params::$grey_to }>;
        static CONVERSION: $crate::frame::Conversion =
            $crate::frame::Conversion::new::<Kernel, GreyKernel>($cpu, [params::$from, params::$to]);
        &CONVERSION
    }};
}
pub(crate) use conversion;

/// What becomes of an output's fourth component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fourth {
    /// It is the operation's, or else the source's.
    Computed,
    /// The last channel in memory keeps its value.
    Kept,
    /// It is an element that is repeated to fill this word.
    Filled(u32),
}

/// Which of a group's pixels give its chroma. Only `u8` has a choice: wider types take the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sampling {
    /// The top left one.
    #[default]
    First,
    /// All, and their mean is truncated.
    Mean,
    /// In every four columns, the first on even rows and the third on odd ones.
    Staggered,
}

pub struct Call<'a> {
    pub src: Planes,
    pub dst: Planes,
    pub fourth: Fourth,
    pub sampling: Sampling,
    pub args: &'a Args,
    /// Where the tables are that `args` points at.
    pub tables: &'a [Location],
}

// SAFETY: the pointers in `args` lead to tables, which are only read.
unsafe impl Sync for Call<'_> {}

impl Conversion {
    pub const fn new<K: Instance<FrameParams>, Grey: Instance<FrameParams>>(
        cpu: fn(Stretch<'_>) -> usize,
        frames: [u32; 2],
    ) -> Self {
        Self { kernel: K::KERNEL, grey_kernel: Grey::KERNEL, cpu, frames }
    }

    /// The planes and tables must come from views, the output's from mutable ones, that outlive the call.
    pub fn run(&self, call: &Call<'_>, stream: Stream) -> Result<()> {
        let Call { src, dst, .. } = call;
        if !(self.reads_window() || src.format.is_among(self.frames[0])) || !dst.format.is_among(self.frames[1]) {
            return Err(Error::Setting { name: "each frame's format", rule: "one that the operation takes" });
        }
        if src.size != dst.size && !self.reads_window() {
            return Err(Error::SizeMismatch(dst.size, src.size));
        }
        if [src.batched, dst.batched] != [self.frames[0] & FRAMES_LISTED != 0; 2] || src.count() != dst.count() {
            return Err(Error::Setting {
                name: "batches",
                rule: "of one length, and given to operations that take them",
            });
        }
        let others = src.locations().chain(dst.locations()).chain(call.tables.iter().copied());
        match oxpp_base::common_location(dst.planes[0].location, others)? {
            _ if dst.size.is_empty() || dst.count() == 0 => Ok(()),
            Location::Host => oxpp_base::cpu::try_run(stream, &mut || cpu::run(self, call, stream)),
            // The host cannot read a batch's lists.
            Location::Device if src.batched => gpu::run(self, call, stream),
            Location::Device => {
                let (mut temporaries, mut src) = (Temporaries::new(stream), *src);
                src.detach(&mut temporaries, |index, plane| {
                    dst.touched().enumerate().any(|(to, output)| {
                        output.shares_bytes_with(plane) && !(to == index && self.is_in_place(&call.src, dst, index))
                    })
                })?;
                gpu::run(self, &Call { src, ..*call }, stream)
            }
        }
    }

    /// Whether each pixel's elements in a plane are overwritten by its own results alone.
    fn is_in_place(&self, src: &Planes, dst: &Planes, plane: usize) -> bool {
        let place = |frame: &Planes| {
            let Plane { data, step, .. } = frame.planes[plane];
            (data, step, frame.format.lanes(plane) * frame.element.size(), frame.format.subsampling())
        };
        !self.reads_window() && plane < dst.format.planes() && place(src) == place(dst)
    }

    fn reads_window(&self) -> bool {
        self.frames[0] == FRAMES_WINDOW
    }
}

impl Call<'_> {
    /// For even and odd rows, all ones in the bytes of those of four pixels that count toward chroma,
    /// and the logarithm of how many count toward one sample.
    fn chroma_masks(&self) -> ([u32; 2], u32) {
        let group = self.dst.format.subsampling().group();
        let first = if group.width == 2 { 0x00ff_00ff } else { 0xff };
        match self.sampling {
            Sampling::First => ([first, if group.height == 2 { 0 } else { first }], 0),
            Sampling::Mean => ([!0; 2], (group.width * group.height).ilog2()),
            Sampling::Staggered => ([0xff, 0x00ff_0000], 0),
        }
    }
}

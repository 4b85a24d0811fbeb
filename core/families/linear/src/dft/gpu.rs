//! Fourier transforms by cuFFT. It is given only rows without gaps, so a plan serves all images of its size.

use std::ffi::{c_int, c_void};
use std::ptr;

use oxpp_base::cuda::Launcher;
use oxpp_base::{
    AnyView, AnyViewMut, Complex, ElementType, Error, LayoutType, PixelType, Plane, Result, Size, Stream, Temporaries,
    copy,
};
use oxpp_loops::map::Map;

use super::{DftSettings, Kind, Transform};
use crate::catalog;
use crate::staging::{dense_like, with_usual_step};
use crate::toolkit::{Handles, Toolkit, functions};

functions!(Cufft {
    create = c"cufftCreate"(*mut c_int);
    destroy = c"cufftDestroy"(c_int);
    set_auto_allocation = c"cufftSetAutoAllocation"(c_int, c_int);
    make_plan = c"cufftMakePlanMany64"(c_int, c_int, *mut i64, *mut i64, i64, i64, *mut i64, i64, i64, c_int, i64, *mut usize);
    set_stream = c"cufftSetStream"(c_int, *mut c_void);
    set_work_area = c"cufftSetWorkArea"(c_int, *mut u8);
    complex = c"cufftExecC2C"(c_int, *mut u8, *mut u8, c_int);
    from_real = c"cufftExecR2C"(c_int, *mut u8, *mut u8);
    to_real = c"cufftExecC2R"(c_int, *mut u8, *mut u8);
});

const STATUSES: &[(c_int, &str)] = &[
    (1, "CUFFT_INVALID_PLAN"),
    (2, "CUFFT_ALLOC_FAILED"),
    (3, "CUFFT_INVALID_TYPE"),
    (4, "CUFFT_INVALID_VALUE"),
    (5, "CUFFT_INTERNAL_ERROR"),
    (6, "CUFFT_EXEC_FAILED"),
    (7, "CUFFT_SETUP_FAILED"),
    (8, "CUFFT_INVALID_SIZE"),
];

static CUFFT: Toolkit<Cufft> = Toolkit::new("cuFFT", [12, 11], STATUSES);
/// By their kind, their size and whether they have two dimensions.
static PLANS: Handles<(Kind, Size, bool), Plan> = Handles::new();
static SCALE: Map<DftSettings> =
    Map::new(catalog::ScaleSamples::<f32>::KERNEL, |_, _| unreachable!("the CPU scales rows as it reads them"));

/// # Safety
/// `src` must be readable by the GPU and `dst` writable, with the transform's types and sizes.
pub(super) unsafe fn run(transform: Transform, src: Plane, dst: Plane, stream: Stream) -> Result<()> {
    let (Transform { kind, size, settings }, src, dst) = (transform, with_usual_step(src), with_usual_step(dst));
    let (launcher, mut temporaries) = (Launcher::new(stream, dst.data)?, Temporaries::new(stream));
    let cufft = CUFFT.load(&launcher)?;
    let fits = |plane: &Plane| plane.is_contiguous() && plane.data.addr().is_multiple_of(size_of::<Complex<f32>>());
    let output = if fits(&dst) { dst } else { dense_like(&dst, &mut temporaries)? };
    let is_usable = fits(&src) && settings.scale == 1.0 && !src.shares_bytes_with(&output);
    // A transform to real samples overwrites its input.
    let input = match kind {
        Kind::Complex | Kind::FromReal if is_usable => src,
        Kind::Complex => output,
        _ => dense_like(&src, &mut temporaries)?,
    };
    let key = (kind, size, transform.has_columns());
    // Planning uses the legacy stream, which counts as captured while one that it would wait for is.
    let make = || match launcher.is_capturing() || Launcher::new(Stream::DEFAULT, dst.data)?.is_capturing() {
        true => Err(Error::PlanInCapture),
        false => Plan::new(cufft, &transform),
    };
    PLANS.with(&launcher, key, make, |plan| {
        let work_area = temporaries.bytes(plan.work_bytes.max(1), &dst)?;
        // SAFETY: the source is readable. The input is that, or writable and of its size. It and the output are as the
        // plan needs them, and the temporaries are freed after this work in its stream.
        unsafe {
            if (input.data, input.step) != (src.data, src.step) || settings.scale != 1.0 {
                let floats = PixelType::new(ElementType::F32, LayoutType::C1);
                let (from, to) = (AnyView::from_plane(src, floats), AnyViewMut::from_plane(input, floats));
                SCALE.with(settings).run(&[from.into()], to, stream)?;
            }
            plan.queue(&transform, [input.data, output.data, work_area], stream)
        }
    })?;
    // SAFETY: the output is the destination, or has its size.
    unsafe { copy(output, dst, stream) }
}

struct Plan {
    cufft: &'static Cufft,
    handle: c_int,
    work_bytes: usize,
}

impl Plan {
    fn new(cufft: &'static Cufft, transform: &Transform) -> Result<Self> {
        let (width, height) = (transform.size.width as i64, transform.size.height as i64);
        let (mut lengths, batch) =
            if transform.has_columns() { (vec![height, width], 1) } else { (vec![width], height) };
        let cufft_type = match transform.kind {
            Kind::Complex => 0x29,
            Kind::FromReal => 0x2a,
            Kind::ToReal => 0x2c,
        };
        let (rank, lengths, dense, mut handle) = (lengths.len() as c_int, lengths.as_mut_ptr(), ptr::null_mut(), 0);
        // SAFETY: there are `rank` lengths, and each other pointer is null or a place for one result.
        unsafe {
            CUFFT.check("cufftCreate", (cufft.create)(&mut handle))?;
            let mut plan = Self { cufft, handle, work_bytes: 0 };
            CUFFT.check("cufftSetAutoAllocation", (cufft.set_auto_allocation)(handle, 0))?;
            let bytes = &mut plan.work_bytes;
            let status = (cufft.make_plan)(handle, rank, lengths, dense, 1, 0, dense, 1, 0, cufft_type, batch, bytes);
            CUFFT.check("cufftMakePlanMany64", status).map(|()| plan)
        }
    }

    /// # Safety
    /// The plan must be the transform's, and the memory as large as it needs until the work is done.
    unsafe fn queue(
        &self,
        transform: &Transform,
        [input, output, work_area]: [*mut u8; 3],
        stream: Stream,
    ) -> Result<()> {
        let (&Self { cufft, handle, .. }, sign) = (self, if transform.settings.inverse { 1 } else { -1 });
        // SAFETY: the plan and the stream are live, and the caller vouches for the memory.
        unsafe {
            CUFFT.check("cufftSetStream", (cufft.set_stream)(handle, stream.as_raw()))?;
            CUFFT.check("cufftSetWorkArea", (cufft.set_work_area)(handle, work_area))?;
            match transform.kind {
                Kind::Complex => CUFFT.check("cufftExecC2C", (cufft.complex)(handle, input, output, sign)),
                Kind::FromReal => CUFFT.check("cufftExecR2C", (cufft.from_real)(handle, input, output)),
                Kind::ToReal => CUFFT.check("cufftExecC2R", (cufft.to_real)(handle, input, output)),
            }
        }
    }
}

impl Drop for Plan {
    fn drop(&mut self) {
        // SAFETY: plans are dropped only in their own context, and cuFFT frees their tables after the queued work.
        unsafe { (self.cufft.destroy)(self.handle) };
    }
}

//! Matrix products by cuBLAS. Its matrices are in columns, so it sees ours transposed, and is asked for `B * A`.

use std::ffi::{c_int, c_void};
use std::ptr;

use oxpp_base::cuda::{Launcher, StreamMemory};
use oxpp_base::{ElementType, Result, Stream};

use super::{Operand, Product};
use crate::toolkit::{Handles, Toolkit, functions};

/// What NVIDIA advises for its largest GPUs. It comes from a pool, so costs no more than less would.
const WORKSPACE_BYTES: usize = 32 << 20;

type Raw = *mut c_void;
type Factor = *const [f64; 2];

macro_rules! cublas_functions {
    (products: $($product:ident = $gemm:literal),*; sums: $($sum:ident = $geam:literal),*) => {
        functions!(Cublas {
            create = c"cublasCreate_v2"(*mut Raw);
            destroy = c"cublasDestroy_v2"(Raw);
            set_stream = c"cublasSetStream_v2"(Raw, *mut c_void);
            set_workspace = c"cublasSetWorkspace_v2"(Raw, *mut u8, usize);
            $($product = $gemm(Raw, c_int, c_int, c_int, c_int, c_int, Factor, *mut u8, c_int, *mut u8, c_int, Factor, *mut u8, c_int);)*
            $($sum = $geam(Raw, c_int, c_int, c_int, c_int, Factor, *mut u8, c_int, Factor, *mut u8, c_int, *mut u8, c_int);)*
        });
    };
}

cublas_functions! {
    products: sgemm = c"cublasSgemm_v2", dgemm = c"cublasDgemm_v2", cgemm = c"cublasCgemm_v2", zgemm = c"cublasZgemm_v2";
    sums: sgeam = c"cublasSgeam", dgeam = c"cublasDgeam", cgeam = c"cublasCgeam", zgeam = c"cublasZgeam"
}

const STATUSES: &[(c_int, &str)] = &[
    (1, "CUBLAS_STATUS_NOT_INITIALIZED"),
    (3, "CUBLAS_STATUS_ALLOC_FAILED"),
    (7, "CUBLAS_STATUS_INVALID_VALUE"),
    (8, "CUBLAS_STATUS_ARCH_MISMATCH"),
    (13, "CUBLAS_STATUS_EXECUTION_FAILED"),
    (14, "CUBLAS_STATUS_INTERNAL_ERROR"),
    (15, "CUBLAS_STATUS_NOT_SUPPORTED"),
];

static CUBLAS: Toolkit<Cublas> = Toolkit::new("cuBLAS", [13, 12], STATUSES);
static HANDLES: Handles<(), Handle> = Handles::new();

struct Handle {
    cublas: &'static Cublas,
    raw: Raw,
}

// SAFETY: any thread may use a handle.
unsafe impl Send for Handle {}

impl Handle {
    fn new(cublas: &'static Cublas) -> Result<Self> {
        let mut raw = ptr::null_mut();
        // SAFETY: it writes one pointer.
        CUBLAS.check("cublasCreate", unsafe { (cublas.create)(&mut raw) }).map(|()| Self { cublas, raw })
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: handles are dropped only in their own context, and this waits for the queued work.
        unsafe { (self.cublas.destroy)(self.raw) };
    }
}

/// A real number, which cuBLAS can read as a real or a complex one of its precision.
#[repr(align(16))]
struct Number([f64; 2]);

impl Number {
    fn new(value: f64, element: ElementType) -> Self {
        let is_single = matches!(element, ElementType::F32 | ElementType::ComplexF32);
        Self(if is_single { bytemuck::cast([value as f32, 0.0, 0.0, 0.0]) } else { [value, 0.0] })
    }
}

pub(super) fn run(product: &Product, stream: Stream) -> Result<()> {
    let &Product { element, a, b, c, dst, size, depth, alpha, beta } = product;
    let launcher = Launcher::new(stream, dst.data)?;
    let cublas = CUBLAS.load(&launcher)?;
    let (gemm, geam) = match element {
        ElementType::F32 => (cublas.sgemm, cublas.sgeam),
        ElementType::F64 => (cublas.dgemm, cublas.dgeam),
        ElementType::ComplexF32 => (cublas.cgemm, cublas.cgeam),
        _ => (cublas.zgemm, cublas.zgeam),
    };
    let describe = |Operand { plane, is_transposed }| {
        (c_int::from(is_transposed), plane.data, (plane.step as usize / element.bytes()) as c_int)
    };
    let [(turn_a, a, a_step), (turn_b, b, b_step), (_, out, step)] =
        [a, b, Operand { plane: dst, is_transposed: false }].map(describe);
    let [alpha, beta, one, zero] = [alpha, beta, 1.0, 0.0].map(|value| Number::new(value, element));
    let [m, n, k] = [size.width, size.height, depth].map(|side| side as c_int);
    HANDLES.with(
        &launcher,
        (),
        || Handle::new(cublas),
        |&Handle { raw, .. }| {
            let workspace = StreamMemory::new(WORKSPACE_BYTES, stream, dst.data)?;
            // SAFETY: a product's matrices have these sizes, the numbers are read before each call returns, and the
            // workspace is freed after this work in its stream.
            unsafe {
                CUBLAS.check("cublasSetStream", (cublas.set_stream)(raw, stream.as_raw()))?;
                CUBLAS.check("cublasSetWorkspace", (cublas.set_workspace)(raw, workspace.data, WORKSPACE_BYTES))?;
                if let Some((turn_c, c, c_step)) = c.map(describe) {
                    CUBLAS.check(
                        "cublasGeam",
                        geam(raw, turn_c, 0, m, n, &one.0, c, c_step, &zero.0, out, step, out, step),
                    )?;
                }
                let status = gemm(raw, turn_b, turn_a, m, n, k, &alpha.0, b, b_step, a, a_step, &beta.0, out, step);
                CUBLAS.check("cublasGemm", status)
            }
        },
    )
}

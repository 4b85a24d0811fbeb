//! Fourier transforms and matrix products.
//!
//! Their sums are other libraries' work: RustFFT's and matrixmultiply's on the CPU, and on a GPU cuFFT's and cuBLAS's,
//! which are loaded on first use. The last bits therefore depend on the processor.

oxpp_base::kernel_catalog!();

mod dft;
mod gemm;
mod mul_spectra;
mod staging;
#[cfg(test)]
mod testing;
mod toolkit;

pub use dft::{Dft, DftSettings, dft, dft_any};
pub use gemm::{Gemm, GemmSettings, gemm, gemm_any};
pub use mul_spectra::{MulSpectraSettings, mul_spectra, mul_spectra_any};

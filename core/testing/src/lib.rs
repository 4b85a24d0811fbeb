//! What the operations' tests share. They compare with plain references. Each has a `cpu` form, which runs at every
//! instruction level and several thread counts, and a `gpu` form, which is ignored unless asked for.

#![allow(missing_docs, reason = "the names say it")]

use std::sync::{Mutex, PoisonError};

pub use oxpp_base::Memory;
use oxpp_base::cpu::{self, Level};
use oxpp_base::numeric::Scalar;
use oxpp_base::{Element, Image, Layout, Size, Stream};

pub const STREAM: Stream = Stream::DEFAULT;

/// Declares the `cpu` and `gpu` forms of tests that take a `Memory`.
#[macro_export]
macro_rules! on_each_device {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn cpu() {
                super::$test($crate::Memory::Host);
            }

            #[test]
            #[ignore = "needs a GPU"]
            fn gpu() {
                super::$test($crate::Memory::Device);
            }
        }
    )*};
}

/// Runs `check` once for the GPU, or at each of the CPU's levels with one thread and with three.
pub fn for_each_setting(memory: Memory, mut check: impl FnMut()) {
    static SETTINGS: Mutex<()> = Mutex::new(());
    if memory == Memory::Device {
        return check();
    }
    let _exclusive = SETTINGS.lock().unwrap_or_else(PoisonError::into_inner);
    cpu::share_eagerly();
    for (level, threads) in Level::supported().flat_map(|level| [(level, 1), (level, 3)]) {
        cpu::set_level(level).unwrap();
        cpu::set_num_threads(threads);
        check();
    }
}

pub fn upload<T: Element, L: Layout>(elements: &[T], size: Size, memory: Memory) -> Image<T, L> {
    Image::from_slice(elements, size, memory).unwrap()
}

/// SplitMix64.
pub fn random(seed: u64, index: usize) -> u64 {
    let z = (seed << 32).wrapping_add(index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}

pub fn from_bits<T: Element>(bits: u64) -> T {
    bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<T>()])
}

/// Any bits for integers, and moderate values for floats.
pub fn noise<T: Scalar>(seed: u64, count: usize) -> Vec<T> {
    let value = |bits: u64| if T::INTEGER { from_bits(bits) } else { (f64::from(bits as i32) / 1e7).cast() };
    (0..count).map(|i| value(random(seed, i))).collect()
}

/// The same bits, or both NaN.
#[track_caller]
pub fn assert_same<T: Scalar>(got: &[T], want: &[T], context: impl Fn(usize) -> String) {
    assert_eq!(got.len(), want.len());
    let same = |a: f64, b: f64| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan());
    if let Some(i) = (0..got.len()).find(|&i| !same(got[i].cast(), want[i].cast())) {
        let (name, level) = (std::any::type_name::<T>(), cpu::level());
        panic!("{name} element {i} is {:?}, not {:?}, at level {level}: {}", got[i], want[i], context(i));
    }
}

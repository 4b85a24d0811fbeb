//! The CPU's transforms of one dimension. The latest are kept, since planning takes longer than a small image does.

use std::sync::{Arc, Mutex};

use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftDirection, FftPlanner};

use super::Kind;
use crate::staging::require_room;

const KEPT_PLANS: usize = 16;
/// The most that the kept plans' lengths add up to.
const KEPT_SAMPLES: usize = 1 << 21;
/// More than a plan takes for each sample. A large prime length takes the most.
const BYTES_PER_SAMPLE: usize = 96;

#[derive(Clone)]
pub enum Plan {
    Complex(Arc<dyn Fft<f32>>),
    FromReal(Arc<dyn RealToComplex<f32>>),
    ToReal(Arc<dyn ComplexToReal<f32>>),
}

#[derive(Clone, Copy, PartialEq)]
struct Key {
    kind: Kind,
    length: usize,
    inverse: bool,
}

/// The least recently used is first. No call waits for the lock, which a forked child may find held for ever.
static KEPT: Mutex<Vec<(Key, Plan)>> = Mutex::new(Vec::new());

impl Plan {
    pub(super) fn get(kind: Kind, length: usize, inverse: bool) -> Self {
        let key = Key { kind, length, inverse };
        if let Ok(mut kept) = KEPT.try_lock()
            && let Some(index) = kept.iter().position(|plan| plan.0 == key)
        {
            let plan = kept[index].1.clone();
            kept[index..].rotate_left(1);
            return plan;
        }
        let plan = Self::new(key);
        if let Some(mut kept) = KEPT.try_lock().ok().filter(|_| length <= KEPT_SAMPLES) {
            kept.push((key, plan.clone()));
            while kept.len() > KEPT_PLANS || kept.iter().map(|plan| plan.0.length).sum::<usize>() > KEPT_SAMPLES {
                kept.remove(0);
            }
        }
        plan
    }

    fn new(Key { kind, length, inverse }: Key) -> Self {
        require_room(length * BYTES_PER_SAMPLE);
        let direction = if inverse { FftDirection::Inverse } else { FftDirection::Forward };
        match kind {
            Kind::Complex => Self::Complex(FftPlanner::new().plan_fft(length, direction)),
            Kind::FromReal => Self::FromReal(RealFftPlanner::new().plan_fft_forward(length)),
            Kind::ToReal => Self::ToReal(RealFftPlanner::new().plan_fft_inverse(length)),
        }
    }

    /// In complex numbers.
    pub fn scratch_length(&self) -> usize {
        match self {
            Self::Complex(plan) => plan.get_inplace_scratch_len(),
            Self::FromReal(plan) => plan.get_scratch_len(),
            Self::ToReal(plan) => plan.get_scratch_len(),
        }
    }
}

//! A caller built with `-ffast-math` flushes denormals, one may round another way, and one may trap on NaN or
//! overflow. Results must not depend on that.

use std::arch::asm;

/// Runs `work` in IEEE's default mode, and puts back the caller's mode and its flags of past exceptions.
pub fn in_default_float_mode<T>(work: &mut dyn FnMut() -> T) -> T {
    struct Restore(Control);
    impl Drop for Restore {
        fn drop(&mut self) {
            if read() != self.0 {
                write(self.0);
            }
        }
    }

    let callers = Restore(read());
    if callers.0 & !STATUS_BITS != DEFAULT {
        write(DEFAULT);
    }
    // An opaque call, so that no arithmetic can move across the change of mode.
    std::hint::black_box(work)()
}

#[cfg(target_arch = "x86_64")]
use x86::*;
#[cfg(target_arch = "x86_64")]
mod x86 {
    pub type Control = u32;
    pub const DEFAULT: Control = 0x1f80;
    pub const STATUS_BITS: Control = 0x3f;

    pub fn read() -> Control {
        let mut control = 0;
        // SAFETY: it writes four bytes to `control`.
        unsafe { super::asm!("stmxcsr [{}]", in(reg) &mut control, options(nostack, preserves_flags)) };
        control
    }

    pub fn write(control: Control) {
        // SAFETY: the value is the mode that Rust assumes, or the one that the caller came with.
        unsafe { super::asm!("ldmxcsr [{}]", in(reg) &control, options(nostack, readonly)) };
    }
}

#[cfg(target_arch = "aarch64")]
use arm::*;
#[cfg(target_arch = "aarch64")]
mod arm {
    /// The mode's register, and above it the flags'.
    pub type Control = u64;
    pub const DEFAULT: Control = 0;
    pub const STATUS_BITS: Control = !0 << 32;

    pub fn read() -> Control {
        let (mode, flags): (u64, u64);
        // SAFETY: it only reads two registers.
        unsafe { super::asm!("mrs {}, fpcr", "mrs {}, fpsr", out(reg) mode, out(reg) flags, options(nostack)) };
        flags << 32 | mode
    }

    pub fn write(control: Control) {
        let (mode, flags) = (control & !STATUS_BITS, control >> 32);
        // SAFETY: the value is the mode that Rust assumes, or the one that the caller came with.
        unsafe { super::asm!("msr fpcr, {}", "msr fpsr, {}", in(reg) mode, in(reg) flags, options(nostack)) };
    }
}

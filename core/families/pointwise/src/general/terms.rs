//! What both back ends are told.

use bytemuck::Pod;
use oxpp_base::cuda::Divisor;
use oxpp_base::{AnyValues, ElementType, shared_constants, shared_types};

shared_constants! {
    /// An option of `Quotient`: a divisor of zero gives zero.
    ZERO_OVER_ZERO = 1;
    /// An option of `Quotient`: the fraction is dropped.
    TRUNCATES = 2;
    /// An option of `Select`: the elements above the level stay.
    KEEPS_ABOVE = 1;
    /// An option of `Select`: the other elements stay.
    KEEPS_OTHERS = 2;
    /// An option of `Sqrt` and `Power`: the operand's sign is dropped.
    OF_MAGNITUDE = 1;
    /// An option of `Power`: the result gets the operand's sign.
    IS_ODD = 2;
    /// The low bits of `WholePower`'s options, which are its exponent.
    EXPONENT_BITS = 5;
    /// An option of `WholePower`: the exponent is negative.
    INVERTS = 32;

    /// The bytes of the working type that a thread of the general kernel takes.
    GENERAL_THREAD_BYTES = 64;
    /// That kernel's segments start at a multiple of this many elements in the output's memory.
    GENERAL_ALIGNMENT = 32;
    /// What a thread takes in the kernel for bytes.
    BYTES_PER_THREAD = 32;
    /// The pixels that a thread takes in the general test of a range.
    RANGE_PIXELS = 8;
}

shared_types! {
    /// What is computed from the operands `a` and `b`, and the numbers `p`, `q` and `r`. A comparison gives 255 or 0.
    #[allow(missing_docs, reason = "the names say it")]
    enum Formula {
        Copy,
        /// `a p + q`, rounded once.
        Scaled,
        /// `a p + b q + r`.
        Weighted,
        Sum,
        Difference,
        /// `p a b`.
        Product,
        /// `p a / b`.
        Quotient,
        Distance,
        Min,
        Max,
        And,
        Or,
        Xor,
        Less,
        LessOrEqual,
        Equal,
        NotEqual,
        /// `q` where `a > p`, and `r` elsewhere.
        Select,
        Sqrt,
        Exp,
        Ln,
        /// `exp(p ln a)`.
        Power,
        /// By squaring.
        WholePower,
    }

    /// A formula, for one working type.
    struct FormulaTerms {
        /// Which.
        formula: Formula,
        /// Its options.
        options: u32,
        /// The bits of its numbers in that type.
        numbers: [u64; 3],
    }

    /// What the general kernels need beside the map loop's parameters, whose inputs are the operands and the mask.
    struct GeneralTerms {
        /// The arithmetic.
        formula: FormulaTerms,
        /// Of each operand. Constants have the working type.
        operands: [ElementType; 2],
        /// Of the output.
        output: ElementType,
        /// Of a pixel.
        channels: Divisor,
        /// Whether each input has one element for all of several channels.
        is_spread: [bool; 3],
    }
}

impl FormulaTerms {
    pub(super) fn new(formula: Formula, options: u32, numbers: [f64; 3], work: ElementType) -> Self {
        let bits = |number: f64| if number.to_bits() == 0 { 0 } else { AnyValues::nearest(work, &[number]).words()[0] };
        Self { formula, options, numbers: numbers.map(bits) }
    }

    #[inline(always)]
    pub(super) fn numbers<W: Pod>(&self) -> [W; 3] {
        self.numbers.map(|bits| bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<W>()]))
    }

    #[inline(always)]
    pub(super) fn has(&self, option: u32) -> bool {
        self.options & option != 0
    }
}

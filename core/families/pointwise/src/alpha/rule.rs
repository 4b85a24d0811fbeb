//! The compositing operators, and the shares and roundings that each stands for.

use oxpp_base::{ElementType, settings, shared_types};

settings! {
    /// How the first image is put together with the second.
    enum Composite {
        /// The first in front of the second.
        Over,
        /// The first where the second is.
        In,
        /// The first where the second is not.
        Out,
        /// The first in front of the second, only where the second is.
        Atop,
        /// Each where the other is not.
        Xor,
        /// Their sum.
        Plus,
        /// The first alone, with its own alpha.
        First,
    }

    /// Whether colours have been multiplied by their alphas. A result's always have.
    enum Colours {
        /// They have not.
        Straight,
        /// They have.
        Premultiplied,
    }

    /// The choices of composite, composite_constant and composite_keyed.
    struct CompositeSettings {
        /// Porter and Duff's operator.
        operation: Composite = Composite::Over,
        /// What the sources' colours are.
        colours: Colours = Colours::Straight,
    }
}

shared_types! {
    /// How much of an image is in the result.
    enum Share {
        /// None of it.
        None,
        /// All of it.
        All,
        /// Where the other image is opaque.
        Inside,
        /// Where the other image is clear.
        Outside,
    }

    /// One operator's arithmetic on one element type.
    struct BlendRule {
        /// The operator.
        operation: Composite,
        /// The first image's share.
        first: Share,
        /// The second image's.
        second: Share,
        /// Whether the colours are already multiplied by their alphas.
        premultiplied: bool,
        /// Whether the two terms are rounded together, and not each on its own.
        rounds_once: bool,
        /// Whether the first colour is rounded after its own alpha, before the other's is applied.
        in_steps: bool,
    }
}

impl CompositeSettings {
    /// It multiplies the first image by its alpha.
    pub(super) const PREMULTIPLY: Self = Self { operation: Composite::First, colours: Colours::Straight };
}

impl BlendRule {
    /// Twin of `rule_of` in `blend.cuh`.
    #[inline(always)]
    pub(crate) const fn new(CompositeSettings { operation, colours }: CompositeSettings, element: ElementType) -> Self {
        use Composite::*;
        let (first, second) = match operation {
            Over => (Share::All, Share::Outside),
            In => (Share::Inside, Share::None),
            Out => (Share::Outside, Share::None),
            Atop => (Share::Inside, Share::Outside),
            Xor => (Share::Outside, Share::Outside),
            Plus => (Share::All, Share::All),
            First => (Share::All, Share::None),
        };
        let (premultiplied, signed) = (matches!(colours, Colours::Premultiplied), element.is_signed());
        let rounds_once =
            if premultiplied { signed && matches!(operation, Xor) } else { signed || matches!(operation, Atop | Xor) };
        let in_steps = !premultiplied && !signed && matches!(operation, Atop) && element.bytes() < 4;
        Self { operation, first, second, premultiplied, rounds_once, in_steps }
    }

    /// Whether the result has the first image's alpha.
    #[inline(always)]
    pub(super) fn keeps_first_alpha(self) -> bool {
        self.operation == Composite::First
    }
}

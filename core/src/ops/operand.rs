//! What a pointwise operation can take as a source.

use crate::loops::map::Input;
use crate::{Element, Layout, View};

/// Stands for the destination's present contents.
#[derive(Clone, Copy, Debug)]
pub struct InPlace;

pub(super) mod sealed {
    pub trait ToInput {
        fn to_input(self) -> super::Input;
    }
}

/// An image operand: a [`View`], or [`InPlace`].
pub trait Source<T, L>: sealed::ToInput {}

impl<T: Element, L: Layout> Source<T, L> for View<'_, T, L> {}
impl<T: Element, L: Layout> sealed::ToInput for View<'_, T, L> {
    fn to_input(self) -> Input {
        Input::Image(self.plane)
    }
}

impl<T: Element, L: Layout> Source<T, L> for InPlace {}
impl sealed::ToInput for InPlace {
    fn to_input(self) -> Input {
        Input::Output
    }
}

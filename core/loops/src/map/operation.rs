//! An operation's code for both back ends, and its settings.

use oxpp_base::shared::{SettingsBytes, Shared};

use super::{MapKernel, MapShape, Rows};

/// One operation on one set of types, for both back ends.
pub struct Map<Settings: 'static = ()> {
    kernel: &'static MapKernel<Settings>,
    cpu: fn(Rows<'_>, Settings),
}

impl<Settings: Shared> Map<Settings> {
    /// `cpu` sees `f16` operands as `f32`: the loop converts them.
    pub const fn new(kernel: &'static MapKernel<Settings>, cpu: fn(Rows<'_>, Settings)) -> Self {
        Self { kernel, cpu }
    }

    #[inline]
    pub fn with(&'static self, settings: Settings) -> MapOperation {
        MapOperation { kernel: &self.kernel.shape, function: self, settings: SettingsBytes::new(settings) }
    }
}

/// A [`Map`]'s CPU function, whatever its settings.
trait RowFunction: Sync {
    /// # Safety
    /// The settings must be of the function's type.
    unsafe fn call(&self, rows: Rows<'_>, settings: &SettingsBytes);
}

impl<Settings: Shared> RowFunction for Map<Settings> {
    unsafe fn call(&self, rows: Rows<'_>, settings: &SettingsBytes) {
        // SAFETY: the bytes were made from a `Settings`.
        (self.cpu)(rows, unsafe { settings.get() });
    }
}

/// A [`Map`] with its settings. From here on, the loop is compiled once.
#[derive(Clone, Copy)]
pub struct MapOperation {
    pub(super) kernel: &'static MapShape,
    function: &'static dyn RowFunction,
    pub(super) settings: SettingsBytes,
}

impl MapOperation {
    #[inline]
    pub(super) fn on_cpu(&self, rows: Rows<'_>) {
        // SAFETY: `Map::with` paired the function with settings of its own type.
        unsafe { self.function.call(rows, &self.settings) }
    }
}

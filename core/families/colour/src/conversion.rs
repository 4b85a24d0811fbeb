//! Pairs a row of the catalog with its CPU function.

/// A `Conversion` of bytes, or between the kernel's types, or from its one `as` another. A source of `(FRAMES or GREY)`
/// names a second kernel, for one component.
macro_rules! conversion {
    ($kernel:ident: $from:ident => $to:ident, $cpu:expr) => {
        $crate::conversion::conversion!(@ $kernel [] u8, u8: $from => $to, $from => $to, $cpu)
    };
    ($kernel:ident<$type:ty>: $from:ident => $to:ident, $cpu:expr) => {
        $crate::conversion::conversion!($kernel<$type>: $from => $to as $type, $cpu)
    };
    ($kernel:ident<$type:ty>: $from:ident => $to:ident as $out:ty, $cpu:expr) => {
        $crate::conversion::conversion!(@ $kernel [$type] $type, $out: $from => $to, $from => $to, $cpu)
    };
    ($kernel:ident<$in:ty, $out:ty>: $from:ident => $to:ident, $cpu:expr) => {
        $crate::conversion::conversion!(@ $kernel [$in, $out] $in, $out: $from => $to, $from => $to, $cpu)
    };
    ($kernel:ident<$type:ty>: ($from:ident or $grey:ident) => $to:ident, $cpu:expr) => {
        $crate::conversion::conversion!(@ $kernel [$type] $type, $type: $from => $to, $grey => FRAMES_GREY, $cpu)
    };
    (
        @ $kernel:ident [$($type:ty),*] $in:ty, $out:ty:
        $from:ident => $to:ident, $grey_from:ident => $grey_to:ident, $cpu:expr
    ) => {{
        use oxpp_base::Element;
        use oxpp_loops::frame;
        let kernels = [
            $crate::catalog::$kernel::<$($type,)* { frame::$from }, { frame::$to }>::KERNEL,
            $crate::catalog::$kernel::<$($type,)* { frame::$grey_from }, { frame::$grey_to }>::KERNEL,
        ];
        let kinds = frame::FrameKinds { elements: [<$in>::TYPE, <$out>::TYPE], frames: [frame::$from, frame::$to] };
        let cpu: frame::StretchFunction<_> = $cpu;
        // SAFETY: the kernels' own template arguments give the kinds. Only pointers in their terms lead elsewhere.
        unsafe { frame::Conversion::new(kernels, cpu, kinds) }
    }};
}
pub(crate) use conversion;

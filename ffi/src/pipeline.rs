//! Builds a typed pipeline's steps from types that C names at run time.

use std::ffi::{c_int, c_void};

use oxpp_core::numeric::Scalar;
use oxpp_core::ops::{Border, Limit, Operand, Taps, Window};
use oxpp_core::{
    AC4, AnyPipeline, AnyPlan, C1, C3, C4, Element, Error, ImagePipeline, Layout, Memory, Size, Stream, View, ViewMut,
    f16,
};

use super::{Call, Named, RESIZE_MODES, extent, host_array, interpolation, oxpp_border, side};
use crate::enums::*;
use crate::guard::{Failure, Outcome};
use crate::types::NppiSize;

/// The C caller keeps what the steps borrow for as long as it runs them.
type Steps = AnyPipeline<'static>;

pub struct Pipeline {
    steps: Steps,
    format: Format,
    plan: Option<AnyPlan<'static>>,
}

/// Of the last step's output.
#[derive(Clone, Copy)]
struct Format {
    size: Size,
    data_type: NppDataType,
    channels: NppiChannels,
}

#[derive(Clone, Copy)]
pub enum SecondOperand {
    Constants(Named<*const f64>),
    Image(Named<*const c_void>, Named<c_int>),
}

trait Coded {
    const CODE: NppDataType;
}

macro_rules! codes {
    ($($type:ty: $code:ident),*) => {
        $(impl Coded for $type {
            const CODE: NppDataType = $code;
        })*

        const TYPE_NAMES: &[(NppDataType, &str)] = &[$(($code, stringify!($code))),*];
    };
}

codes!(u8: NPP_8U, u16: NPP_16U, i16: NPP_16S, i32: NPP_32S, f16: NPP_16F, f32: NPP_32F);

/// The steps that `$body` adds to `$start`, an empty pipeline of `$format`, if its element is one of `$types`.
/// `$body` sees the element type as `T` and the layout as `L`.
macro_rules! typed {
    ($format:expr, $blamed:expr, [$($type:ty),*], |$start:ident| $body:expr) => {{
        let format: Format = $format;
        match format.data_type {
            $(<$type>::CODE => {
                type T = $type;
                match format.channels {
                    NPP_CH_1 => typed!(@in C1, format, $start, $body),
                    NPP_CH_3 => typed!(@in C3, format, $start, $body),
                    NPP_CH_4 => typed!(@in C4, format, $start, $body),
                    _ => typed!(@in AC4, format, $start, $body),
                }
            })*
            _ => return Err(format.lacking($blamed)),
        }
    }};
    (@in $layout:ty, $format:ident, $start:ident, $body:expr) => {{
        type L = $layout;
        let $start = ImagePipeline::<T, L>::new($format.size);
        Steps::from($body)
    }};
}

impl Format {
    #[cold]
    fn lacking(self, argument: &'static str) -> Failure {
        let name = TYPE_NAMES.iter().find(|(code, _)| *code == self.data_type).map_or("that type", |found| found.1);
        Failure::new(NPP_DATA_TYPE_ERROR, argument, format!("there is no such step for {name}"))
    }
}

/// An element type's scale factor, from C's.
trait FromFactor: Sized {
    fn from_factor(factor: Named<c_int>) -> Outcome<Self>;
}

impl FromFactor for i32 {
    fn from_factor(factor: Named<c_int>) -> Outcome<Self> {
        Ok(factor.value)
    }
}

impl FromFactor for () {
    fn from_factor(factor: Named<c_int>) -> Outcome {
        factor.refuse_if(factor.value != 0, NPP_BAD_ARGUMENT_ERROR, "the step has no scale factor, so it must be 0")
    }
}

fn area(size: Named<NppiSize>) -> Outcome<Size> {
    Some(extent(size)?).filter(|size| !size.is_empty()).ok_or_else(|| Failure::blaming(size.name, Error::Empty))
}

/// An integer must be exact, and a float may be rounded but not overflow.
///
/// # Safety
/// `values` must be null or point at one for each written channel.
unsafe fn per_channel<T: Scalar, L: Layout>(values: Named<*const f64>) -> Outcome<L::Values<T>> {
    let mut converted: L::Values<T> = bytemuck::Zeroable::zeroed();
    for (channel, place) in converted.as_mut().iter_mut().enumerate() {
        // SAFETY: the caller's promise, and a null pointer fails at the first channel.
        let [value] = unsafe { host_array(Named { value: values.value.wrapping_add(channel), ..values }) }?;
        *place = value.cast();
        let kept: f64 = place.cast();
        if if T::INTEGER { kept != value } else { kept.is_finite() != value.is_finite() } {
            let cause = format!("{value:?} is no value of the step's type, so convert to a type that holds it first");
            return Err(Failure::new(NPP_BAD_ARGUMENT_ERROR, values.name, cause));
        }
    }
    Ok(converted)
}

impl SecondOperand {
    /// # Safety
    /// The constants must be as [`per_channel`] asks, or the image stay as [`View::from_raw_parts`] does.
    #[inline(never)]
    unsafe fn typed<T: Element<Constant: Scalar>, L: Layout>(
        self,
        call: &mut Call,
        size: Size,
    ) -> Outcome<Operand<'static, T, L>> {
        // SAFETY: the caller's promise.
        unsafe {
            Ok(match self {
                Self::Constants(values) => Operand::constant(per_channel::<T::Constant, L>(values)?),
                Self::Image(Named { name, value }, step) => {
                    call.view(Named { name, value: value.cast() }, step, size)?.into()
                }
            })
        }
    }
}

impl Pipeline {
    pub fn new(size: Named<NppiSize>, data_type: Named<NppDataType>, channels: Named<NppiChannels>) -> Outcome<Self> {
        data_type.one_of(TYPE_NAMES, NPP_DATA_TYPE_ERROR)?;
        channels
            .one_of(&[NPP_CH_1, NPP_CH_3, NPP_CH_4, NPP_CH_A4].map(|code| (code, ())), NPP_NUMBER_OF_CHANNELS_ERROR)?;
        let format = Format { size: area(size)?, data_type: data_type.value, channels: channels.value };
        let steps = typed!(format, data_type.name, [u8, u16, i16, i32, f16, f32], |start| start);
        Ok(Self { steps, format, plan: None })
    }

    fn append(&mut self, steps: Steps) -> Outcome {
        self.steps.append(steps)?;
        (self.format.size, self.plan) = (self.steps.output_size(), None);
        Ok(())
    }

    pub fn unary(&mut self, operation: Named<OxppUnary>, factor: Named<c_int>) -> Outcome {
        macro_rules! step {
            ($types:tt, $method:ident $(, $scaled:ident)?) => {
                typed!(self.format, operation.name, $types, |start| start.$method($(FromFactor::from_factor($scaled)?)?))
            };
        }
        if matches!(operation.value, OXPP_ABS | OXPP_NOT) {
            <()>::from_factor(factor)?;
        }
        self.append(match operation.value {
            OXPP_SQR => step!([u8, u16, i16, f16, f32], square_scaled, factor),
            OXPP_SQRT => step!([u8, u16, i16, f16, f32], square_root_scaled, factor),
            OXPP_LN => step!([u8, u16, i16, f16, f32], ln_scaled, factor),
            OXPP_EXP => step!([u8, u16, i16, f32], exp_scaled, factor),
            OXPP_ABS => step!([i16, f16, f32], abs),
            OXPP_NOT => step!([u8, u16, i32], not),
            _ => return operation.one_of(&[], NPP_NOT_SUPPORTED_MODE_ERROR),
        })
    }

    /// # Safety
    /// As for [`SecondOperand::typed`].
    pub unsafe fn binary(
        &mut self,
        call: &mut Call,
        operation: Named<OxppBinary>,
        operand: SecondOperand,
        factor: Named<c_int>,
    ) -> Outcome {
        macro_rules! step {
            ($types:tt, $method:ident $(, $scaled:ident)?) => {
                typed!(self.format, operation.name, $types, |start| {
                    // SAFETY: the caller's promise.
                    let operand = unsafe { operand.typed::<T, L>(call, start.size()) }?;
                    start.$method(operand $(, FromFactor::from_factor($scaled)?)?)
                })
            };
        }
        if matches!(operation.value, OXPP_ABS_DIFF | OXPP_AND | OXPP_OR | OXPP_XOR) {
            <()>::from_factor(factor)?;
        }
        self.append(match operation.value {
            OXPP_ADD => step!([u8, u16, i16, i32, f16, f32], add_scaled, factor),
            OXPP_SUB => step!([u8, u16, i16, i32, f16, f32], sub_scaled, factor),
            OXPP_MUL => step!([u8, u16, i16, i32, f16, f32], mul_scaled, factor),
            OXPP_DIV => step!([u8, u16, i16, i32, f16, f32], div_scaled, factor),
            OXPP_ABS_DIFF => step!([u8, u16, f16, f32], abs_diff),
            OXPP_AND => step!([u8, u16, i32], and),
            OXPP_OR => step!([u8, u16, i32], or),
            OXPP_XOR => step!([u8, u16, i32], xor),
            _ => return operation.one_of(&[], NPP_NOT_SUPPORTED_MODE_ERROR),
        })
    }

    /// # Safety
    /// Each array must be as [`per_channel`] asks.
    pub unsafe fn threshold(
        &mut self,
        comparison: Named<NppCmpOp>,
        [levels, values]: [Named<*const f64>; 2],
    ) -> Outcome {
        let side = side(comparison)?;
        self.append(typed!(self.format, "hPipeline", [u8, u16, i16, f32], |start| {
            // SAFETY: the caller's promise.
            let (levels, values) = unsafe { (per_channel::<T, L>(levels)?, per_channel::<T, L>(values)?) };
            start.threshold(side, Limit { levels, values })
        }))
    }

    pub fn convert(&mut self, to: Named<NppDataType>) -> Outcome {
        macro_rules! step {
            ($types:tt => $to:ty) => {
                typed!(self.format, to.name, $types, |start| start.convert::<$to>())
            };
        }
        self.append(match to.value {
            same if same == self.format.data_type => return Ok(()),
            NPP_8U => step!([u16, i16, i32, f16, f32] => u8),
            NPP_16U => step!([u8, i16, i32, f16, f32] => u16),
            NPP_16S => step!([u8, u16, i32, f16, f32] => i16),
            NPP_32S => step!([u8, u16, i16, f16, f32] => i32),
            NPP_16F => step!([u8, u16, i16, i32, f32] => f16),
            NPP_32F => step!([u8, u16, i16, i32, f16] => f32),
            _ => return to.one_of(&[], NPP_DATA_TYPE_ERROR),
        })?;
        self.format.data_type = to.value;
        Ok(())
    }

    /// # Safety
    /// `values` must be null or point at a float for each written channel.
    pub unsafe fn border(&self, kind: Named<OxppBorder>, values: *const f32) -> Outcome<Border> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.format.channels {
                NPP_CH_1 => oxpp_border::<1>(kind, values),
                NPP_CH_4 => oxpp_border::<4>(kind, values),
                _ => oxpp_border::<3>(kind, values),
            }
        }
    }

    pub fn filter(&mut self, filter: Named<OxppWindowFilter>, window: Window, border: Border) -> Outcome {
        macro_rules! step {
            ($method:ident) => {
                typed!(self.format, filter.name, [u8, u16, i16, f32], |start| start.$method(window, border))
            };
        }
        self.append(match filter.value {
            OXPP_FILTER_BOX => step!(filter_box),
            OXPP_FILTER_MIN => step!(filter_min),
            OXPP_FILTER_MAX => step!(filter_max),
            OXPP_FILTER_MEDIAN => step!(filter_median),
            _ => return filter.one_of(&[], NPP_NOT_SUPPORTED_MODE_ERROR),
        })
    }

    pub fn filter_separable(&mut self, [rows, columns]: [Taps<'static, f32>; 2], border: Border) -> Outcome {
        self.append(typed!(self.format, "hPipeline", [u8, u16, i16, f16, f32], |start| {
            start.filter_separable(rows, columns, border)
        }))
    }

    pub fn resize(&mut self, size: Named<NppiSize>, mode: Named<c_int>) -> Outcome {
        let (size, mode) = (area(size)?, interpolation(mode, RESIZE_MODES)?);
        self.append(typed!(self.format, "hPipeline", [u8, u16, i16, f16, f32], |start| start.resize(size, mode)))
    }

    pub fn plan(&mut self, memory: Memory) -> Outcome {
        let blamed = |error: &Error| if *error == Error::TooLarge { "hPipeline" } else { "eMemory" };
        self.plan = Some(self.steps.plan(memory).map_err(|error| Failure::blaming(blamed(&error), error))?);
        Ok(())
    }

    pub fn byte_sizes(&self) -> [Size; 2] {
        self.steps.byte_sizes()
    }

    pub fn run(&mut self, src: View<'_, u8, C1>, dst: ViewMut<'_, u8, C1>, stream: Stream) -> Outcome {
        let unplanned =
            || Failure::new(NPP_BAD_ARGUMENT_ERROR, "hPipeline", "it is not planned since its last step".into());
        self.plan.as_mut().ok_or_else(unplanned)?.run(src, dst, stream).map_err(|error| match error {
            Error::Misaligned { .. } => Failure::blaming("pSrc or pDst", error),
            Error::UnevenStep { .. } => Failure::blaming("nSrcStep or nDstStep", error),
            _ => error.into(),
        })
    }
}

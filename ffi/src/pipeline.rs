//! A C pipeline's steps. They give the results of NPP's functions, so they take its conventions from the families.

use std::ffi::{c_int, c_void};

use oxpp_core::ops::{
    self, AnyFilterSource, AnyOperand, AnyPairs, AnyTaps, BorderFill, BoxSettings, ConvolveSettings, ScaleSettings,
    Step, ThresholdSettings, Window, WindowSettings,
};
use oxpp_core::{
    AnyPipeline, AnyPlan, AnyValues, AnyView, AnyViewMut, ElementType, Error, LayoutType, Memory, PixelType, Result,
    Size, Stream,
};
use oxpp_ffi_arguments::*;
use oxpp_ffi_filter::oxpp_border;
use oxpp_ffi_geometry::{RESIZE_MODES, interpolation, npp_resize_settings};
use oxpp_ffi_pointwise::{npp_div, npp_exp, npp_ln, side};

pub struct Pipeline {
    /// The C caller keeps what the steps borrow for as long as it runs them.
    steps: AnyPipeline<'static>,
    plan: Option<AnyPlan<'static>>,
}

#[derive(Clone, Copy)]
pub enum SecondOperand {
    Constants(Named<*const f64>),
    Image(Named<*const c_void>, Named<c_int>),
}

/// Each type's code in C, and that code's name.
const ELEMENTS: [(NppDataType, (ElementType, &str)); 6] = [
    (NPP_8U, (ElementType::U8, "NPP_8U")),
    (NPP_16U, (ElementType::U16, "NPP_16U")),
    (NPP_16S, (ElementType::I16, "NPP_16S")),
    (NPP_32S, (ElementType::I32, "NPP_32S")),
    (NPP_16F, (ElementType::F16, "NPP_16F")),
    (NPP_32F, (ElementType::F32, "NPP_32F")),
];

const LAYOUTS: [(NppiChannels, LayoutType); 4] =
    [(NPP_CH_1, LayoutType::C1), (NPP_CH_3, LayoutType::C3), (NPP_CH_4, LayoutType::C4), (NPP_CH_A4, LayoutType::AC4)];

fn element(code: Named<NppDataType>) -> Outcome<ElementType> {
    Ok(code.one_of(&ELEMENTS, NPP_DATA_TYPE_ERROR)?.0)
}

fn area(size: Named<NppiSize>) -> Outcome<Size> {
    Some(extent(size)?).filter(|size| !size.is_empty()).ok_or_else(|| size.blame(Error::Empty))
}

fn refuse_scale(factor: Named<c_int>, takes_one: bool) -> Outcome {
    let cause = "the step has no scale factor, so it must be 0";
    factor.refuse_if(factor.value != 0 && !takes_one, NPP_BAD_ARGUMENT_ERROR, cause)
}

impl Pipeline {
    pub fn new(size: Named<NppiSize>, data_type: Named<NppDataType>, channels: Named<NppiChannels>) -> Outcome<Self> {
        let pixel = PixelType::new(element(data_type)?, channels.one_of(&LAYOUTS, NPP_NUMBER_OF_CHANNELS_ERROR)?);
        Ok(Self { steps: AnyPipeline::new(area(size)?, pixel), plan: None })
    }

    /// The size and type of the source, and of the result.
    pub fn ends(&self) -> [(Size, PixelType); 2] {
        let steps = &self.steps;
        [(steps.input_size(), steps.input_pixel()), (steps.output_size(), steps.output_pixel())]
    }

    fn pixel(&self) -> PixelType {
        self.steps.output_pixel()
    }

    /// Blames `argument` for a step that was refused.
    fn accepted<T>(&self, argument: &'static str, step: Result<T>) -> Outcome<T> {
        step.map_err(|error| match ELEMENTS.iter().find(|(_, (element, _))| *element == self.pixel().element) {
            Some((_, (_, name))) if matches!(error, Error::UnsupportedType(_)) => {
                Failure::new(NPP_DATA_TYPE_ERROR, argument, format!("there is no such step for {name}"))
            }
            _ => Failure::blaming(argument, error),
        })
    }

    /// Changes the steps, which discards their plan unless it fails.
    fn add(&mut self, argument: &'static str, change: impl FnOnce(&mut AnyPipeline<'static>) -> Result<()>) -> Outcome {
        let changed = change(&mut self.steps);
        self.accepted(argument, changed).map(|()| self.plan = None)
    }

    pub fn unary(&mut self, operation: Named<OxppUnary>, factor: Named<c_int>) -> Outcome {
        let step: fn(PixelType, i32) -> Result<Step<'static>> = match operation.value {
            OXPP_SQR => |pixel, scale| ops::sqr_step(pixel, ScaleSettings { scale }),
            OXPP_SQRT => |pixel, scale| ops::sqrt_step(pixel, ScaleSettings { scale }),
            OXPP_LN => |pixel, scale| ops::ln_step(pixel, npp_ln(scale)),
            OXPP_EXP => |pixel, scale| ops::exp_step(pixel, npp_exp(scale)),
            OXPP_ABS => |pixel, _| ops::abs_step(pixel),
            OXPP_NOT => |pixel, _| ops::not_step(pixel),
            _ => return operation.one_of(&[], NPP_NOT_SUPPORTED_MODE_ERROR),
        };
        let pixel = self.pixel();
        refuse_scale(factor, !matches!(operation.value, OXPP_ABS | OXPP_NOT))?;
        self.accepted(operation.name, step(pixel, 0))?;
        refuse_scale(factor, pixel.element.is_integer())?;
        self.add(operation.name, |steps| steps.step(step(pixel, factor.value)?))
    }

    /// # Safety
    /// Constants must be null or have a double for each written channel. An image must be null, or stay readable at
    /// the last step's size and type for as long as the pipeline runs.
    pub unsafe fn binary(
        &mut self,
        call: &mut Call,
        operation: Named<OxppBinary>,
        operand: SecondOperand,
        factor: Named<c_int>,
    ) -> Outcome {
        let step: fn(PixelType, AnyOperand<'static>, i32) -> Result<Step<'static>> = match operation.value {
            OXPP_ADD => |pixel, b, scale| ops::add_step(pixel, b, ScaleSettings { scale }),
            OXPP_SUB => |pixel, b, scale| ops::sub_step(pixel, b, ScaleSettings { scale }),
            OXPP_MUL => |pixel, b, scale| ops::mul_step(pixel, b, ScaleSettings { scale }),
            OXPP_DIV => |pixel, b, scale| ops::div_step(pixel, b, npp_div(pixel, scale)),
            OXPP_ABS_DIFF => |pixel, b, _| ops::abs_diff_step(pixel, b),
            OXPP_AND => |pixel, b, _| ops::and_step(pixel, b),
            OXPP_OR => |pixel, b, _| ops::or_step(pixel, b),
            OXPP_XOR => |pixel, b, _| ops::xor_step(pixel, b),
            _ => return operation.one_of(&[], NPP_NOT_SUPPORTED_MODE_ERROR),
        };
        let (size, pixel) = (self.steps.output_size(), self.pixel());
        refuse_scale(factor, matches!(operation.value, OXPP_ADD | OXPP_SUB | OXPP_MUL | OXPP_DIV))?;
        // A type that the operation lacks is named before the operand is read as that type.
        self.accepted(operation.name, step(pixel, AnyOperand::InPlace, 0))?;
        // SAFETY: the operand is read at the size, type and count that this function asks for.
        let operand = unsafe {
            match operand {
                SecondOperand::Constants(values) => self.constants(values, pixel.element.constant())?.into(),
                SecondOperand::Image(data, step) => call.view(data, step, size, pixel)?.into(),
            }
        };
        refuse_scale(factor, pixel.element.is_integer())?;
        self.add(operation.name, |steps| steps.step(step(pixel, operand, factor.value)?))
    }

    /// # Safety
    /// `values` must be null or have a double for each written channel.
    unsafe fn constants(&self, values: Named<*const f64>, element: ElementType) -> Outcome<AnyValues> {
        // SAFETY: a pipeline's types are real, so each value is one double.
        unsafe { exact_values(values, element, self.pixel().layout.written()) }
    }

    /// # Safety
    /// Each array must be null or have a double for each written channel.
    pub unsafe fn threshold(&mut self, comparison: Named<NppCmpOp>, arrays: [Named<*const f64>; 2]) -> Outcome {
        let (pixel, settings) = (self.pixel(), ThresholdSettings { side: side(comparison)? });
        let step = |[levels, values]: [AnyValues; 2]| ops::threshold_step(pixel, levels, values, settings);
        let zeros = AnyValues::nearest(pixel.element, &[0.0; 4][..pixel.layout.written()]);
        self.accepted("hPipeline", step([zeros; 2]))?;
        // SAFETY: both arrays have a double for each written channel.
        let given = try_each(|i| unsafe { self.constants(arrays[i], pixel.element) })?;
        self.add("hPipeline", |steps| steps.step(step(given)?))
    }

    pub fn convert(&mut self, to: Named<NppDataType>) -> Outcome {
        match element(to)? {
            same if same == self.pixel().element => Ok(()),
            other => self.add(to.name, |steps| steps.convert(other)),
        }
    }

    /// # Safety
    /// `values` must be null or point at a float for each written channel.
    pub unsafe fn border(&self, kind: Named<c_int>, values: Named<*const f32>) -> Outcome<BorderFill> {
        // SAFETY: no more floats are read than the written channels.
        unsafe { oxpp_border(kind, values, self.pixel().layout.written()) }
    }

    /// Adds an operation that keeps the type. A call on empty images shows whether it takes that type.
    fn whole(
        &mut self,
        argument: &'static str,
        size: Size,
        operation: impl Fn(AnyView<'_>, AnyViewMut<'_>, Stream) -> Result<()> + Send + Sync + 'static,
    ) -> Outcome {
        let pixel = self.pixel();
        let tried = operation(AnyViewMut::empty(pixel).as_view(), AnyViewMut::empty(pixel), Stream::DEFAULT);
        self.add(argument, |steps| match tried {
            Err(error @ Error::UnsupportedType(_)) => Err(error),
            _ => {
                steps.then(size, pixel, operation);
                Ok(())
            }
        })
    }

    pub fn filter(&mut self, filter: Named<OxppWindowFilter>, window: Window, border: BorderFill) -> Outcome {
        let run: fn(AnyFilterSource<'_>, AnyViewMut<'_>, WindowSettings, Stream) -> Result<()> = match filter.value {
            OXPP_FILTER_BOX => |src, dst, WindowSettings { window, border }, stream| {
                ops::filter_box_any(src, dst, BoxSettings { window, border, truncates: true }, stream)
            },
            OXPP_FILTER_MIN => ops::filter_min_any,
            OXPP_FILTER_MAX => ops::filter_max_any,
            OXPP_FILTER_MEDIAN => ops::filter_median_any,
            _ => return filter.one_of(&[], NPP_NOT_SUPPORTED_MODE_ERROR),
        };
        let (size, settings) = (self.steps.output_size(), WindowSettings { window, border });
        self.whole(filter.name, size, move |src, dst, stream| run(src.into(), dst, settings, stream))
    }

    pub fn filter_separable(&mut self, [rows, columns]: [AnyTaps<'static>; 2], border: BorderFill) -> Outcome {
        let settings = ConvolveSettings { border, ..ConvolveSettings::DEFAULT };
        self.whole("hPipeline", self.steps.output_size(), move |src, dst, stream| {
            ops::filter_separable_any(src.into(), dst, rows, columns, settings, stream)
        })
    }

    pub fn resize(&mut self, size: Named<NppiSize>, mode: Named<c_int>) -> Outcome {
        let (size, settings) = (area(size)?, npp_resize_settings(interpolation(mode, RESIZE_MODES)?));
        self.whole("hPipeline", size, move |src, dst, stream| {
            ops::resize_any(AnyPairs::new(src, dst)?, settings, stream)
        })
    }

    pub fn plan(&mut self, memory: Memory) -> Outcome {
        let blamed = |error: &Error| if *error == Error::TooLarge { "hPipeline" } else { "eMemory" };
        self.plan = Some(self.steps.plan(memory).map_err(|error| Failure::blaming(blamed(&error), error))?);
        Ok(())
    }

    pub fn run(&mut self, src: AnyView<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Outcome {
        let unplanned =
            || Failure::new(NPP_BAD_ARGUMENT_ERROR, "hPipeline", "it is not planned since its last step".into());
        Ok(self.plan.as_mut().ok_or_else(unplanned)?.run(src.into(), dst, stream)?)
    }
}

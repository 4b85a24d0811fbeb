//! Turns totals into results of the type that the caller's row has. Twin of `report.cuh`.

use oxpp_base::{
    AnyView, AnyViewMut, ElementType, Error, LayoutType, PixelType, Result, Scratch, Stream, settings, shared_types,
};
use oxpp_loops::reduce::{ChannelTotals, Constants, ReduceCall, Reduction, ResultRow};

settings! {
    /// How a sum, a mean or a dot product becomes a result. An integer result is rounded to even, and saturates.
    struct ScalingSettings {
        /// The result is multiplied by 2 to the minus this.
        scale: i32 = 0,
        /// Whether it is rounded to an integer before that as well.
        rounds_first: bool = false,
    }
}

shared_types! {
    /// A row of results, and how numbers are written there.
    struct NumberRow {
        /// Null if they are not wanted.
        data: *mut u8,
        /// `I16`, `I32`, `I64`, `F32` or `F64`.
        element: ElementType,
        /// The scale factor. Two to the minus this is an `f64`.
        scale: i32,
        /// Whether a number is rounded before it is scaled.
        rounds_first: bool,
    }

    /// What becomes of each channel's sum or peak.
    struct TotalReport {
        /// Where it goes.
        results: NumberRow,
        /// What it is divided by: 1, or the pixels for a mean.
        divisor: f64,
        /// Whether its square root is taken first.
        takes_root: bool,
    }
}

/// A checked row of results.
pub struct Numbers<'a> {
    row: ResultRow<'a>,
    pub format: NumberRow,
}

impl<'a> Numbers<'a> {
    /// One result for each of the call's channels, or with 2 `parts` one complex result. Integers are refused unless
    /// `are_whole`.
    #[inline(always)]
    pub fn new(
        call: &ReduceCall<'_>,
        row: Option<AnyViewMut<'a>>,
        parts: usize,
        are_whole: bool,
        ScalingSettings { scale, rounds_first }: ScalingSettings,
    ) -> Result<Self> {
        use ElementType::*;
        let element = row.as_ref().map_or(F64, |row| row.pixel().element);
        let is_allowed = matches!((element.part(), are_whole), (F32 | F64, _) | (I16 | I32 | I64, true));
        // Asking for the usual type refuses the row.
        let element = if is_allowed && parts_of(element) == parts { element } else { [F64, ComplexF64][parts - 1] };
        let count = if parts == 1 { call.channels().len() } else { 1 };
        let row = ResultRow::new(row, element, count, call.walk().location())?;
        let format =
            NumberRow { data: row.address(), element: element.part(), scale: scale.clamp(-1023, 1022), rounds_first };
        Ok(Self { row, format })
    }

    /// Writes number `index` on the CPU.
    #[inline]
    pub fn set(&mut self, index: usize, value: f64) {
        let value = if self.format.rounds_first { value.round_ties_even() } else { value };
        let scaled = value * f64::from_bits(((1023 - self.format.scale) as u64) << 52);
        match self.format.element {
            ElementType::F32 => self.row.set(index, scaled as f32),
            ElementType::F64 => self.row.set(index, scaled),
            _ => self.set_saturated(index, scaled.round_ties_even() as i64),
        }
    }

    #[inline]
    fn set_saturated(&mut self, index: usize, value: i64) {
        match self.format.element {
            ElementType::I16 => self.row.set(index, value.clamp(i16::MIN.into(), i16::MAX.into()) as i16),
            ElementType::I32 => self.row.set(index, value.clamp(i32::MIN.into(), i32::MAX.into()) as i32),
            _ => self.row.set(index, value),
        }
    }
}

/// 2 for a complex type, and otherwise 1.
#[inline]
pub fn parts_of(element: ElementType) -> usize {
    1 + usize::from(element.part() != element)
}

/// The parts of a complex image of one channel, as an image of `layout`.
pub fn as_parts(image: AnyView<'_>, layout: LayoutType) -> Result<AnyView<'_>> {
    let pixel = one_channel(image)?.pixel();
    assert!(parts_of(pixel.element).is_multiple_of(layout.channels()));
    // SAFETY: the rows are whole pixels of those parts, which are aligned as the elements are.
    Ok(unsafe { AnyView::from_plane(image.plane(), PixelType::new(pixel.element.part(), layout)) })
}

/// Refuses an image of more channels.
#[inline]
pub fn one_channel(image: AnyView<'_>) -> Result<AnyView<'_>> {
    if image.pixel().layout == LayoutType::C1 { Ok(image) } else { Err(Error::unsupported(&image.pixel())) }
}

/// Times 2 to the minus `scale`, rounded to even.
#[inline]
fn shifted(value: i128, scale: i32) -> i64 {
    let clamped = |value: i128| value.clamp(i64::MIN.into(), i64::MAX.into());
    if scale <= 0 {
        return clamped(clamped(value) << (-scale).min(63)) as i64;
    }
    let scale = scale.min(126);
    clamped((value + (1 << (scale - 1)) - 1 + (value >> scale & 1)) >> scale) as i64
}

/// How a channel's fields become its result.
#[derive(Clone, Copy)]
pub struct Finish {
    /// The numbers in a result that each channel gives.
    pub parts: usize,
    /// Whether each of those is two fields: its upper and its lower 32 bits.
    pub is_halved: bool,
    pub divisor: f64,
    pub takes_root: bool,
}

impl Finish {
    /// The first field is the result.
    pub const PLAIN: Self = Self { parts: 1, is_halved: false, divisor: 1.0, takes_root: false };

    #[inline]
    pub fn report(self, results: &Numbers<'_>) -> TotalReport {
        TotalReport { results: results.format, divisor: self.divisor, takes_root: self.takes_root }
    }

    /// Writes the results of these channels on the CPU.
    pub fn write(self, channels: &[ChannelTotals], results: &mut Numbers<'_>) {
        let stays_exact = results.format.element.is_integer() && !self.takes_root && self.divisor == 1.0;
        for (channel, fields) in channels.iter().enumerate() {
            for part in 0..self.parts {
                let (index, mut exact, mut real) =
                    (channel * self.parts + part, fields[part].exact(), fields[part].real);
                if self.is_halved {
                    let [upper, lower] = [0, 1].map(|half| fields[2 * part + half].exact().unwrap_or_default());
                    exact = Some((upper << 32) + lower);
                    real = if stays_exact { 0.0 } else { ((upper << 32) + lower) as f64 };
                }
                match exact.filter(|_| stays_exact) {
                    Some(exact) => results.set_saturated(index, shifted(exact, results.format.scale)),
                    None => {
                        let real = if self.takes_root { real.sqrt() } else { real };
                        results.set(index, if self.divisor == 1.0 { real } else { real / self.divisor });
                    }
                }
            }
        }
    }

    /// Runs the reduction, and writes its results.
    ///
    /// # Safety
    /// The reduction must be for the call's types and these fields, and the results must have been made for the call.
    #[inline(always)]
    pub unsafe fn run(
        self,
        call: &ReduceCall<'_>,
        reduction: &Reduction<TotalReport>,
        mut results: Numbers<'_>,
        scratch: Scratch<'_>,
        stream: Stream,
    ) -> Result<()> {
        static NO_CONSTANTS: Constants = [[0.0; 2]; 4];
        let report = self.report(&results);
        let on_cpu = &mut || self.write(&call.all_totals(reduction.cpu, &NO_CONSTANTS)[call.channels()], &mut results);
        // SAFETY: the kernels are for these images, and the report has the call's own row.
        unsafe { call.run(reduction, report, scratch, stream, on_cpu) }
    }
}

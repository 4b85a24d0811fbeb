//! A general call's operands, and their checks.

use bytemuck::cast_slice;
use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnySource, AnyValues, AnyView, AnyViewMut, ElementType, Error, LayoutType, Location, Plane, Result, Size,
    Temporaries, common_location, f16,
};

use super::NUMERIC;
use crate::operand::{AnyPixels, MASK};

/// An operand.
#[derive(Clone, Copy)]
pub(crate) enum Term<'a> {
    /// It has the call's channels, or one for them all.
    Image(AnyView<'a>),
    /// One for each written channel, or one for them all.
    Values(AnyValues),
}

impl<'a> From<AnyView<'a>> for Term<'a> {
    fn from(image: AnyView<'a>) -> Self {
        Self::Image(image)
    }
}

impl From<AnyValues> for Term<'_> {
    fn from(values: AnyValues) -> Self {
        Self::Values(values)
    }
}

impl<'a> Term<'a> {
    /// Constants become `f64`s, and go through `change`.
    pub fn of(pixels: AnyPixels<'a>, layout: LayoutType, change: impl Fn(f64) -> f64) -> Result<Self> {
        match pixels {
            AnyPixels::Image(image) => Ok(Self::Image(image)),
            AnyPixels::Constant(values) => {
                let numbers = numbers_of(values.of_type(values.element(), layout.written())?)?.map(change);
                Ok(Self::Values(AnyValues::new(&numbers[..values.count()])))
            }
        }
    }

    pub fn image(&self) -> Option<AnyView<'a>> {
        if let Self::Image(image) = self { Some(*image) } else { None }
    }

    /// For a first operand that is an image.
    pub(super) fn source(&self) -> AnySource<'a> {
        self.image().map_or(AnySource::InPlace, AnySource::Image)
    }

    /// Whether each constant, if it has any, passes the test.
    pub fn all(&self, test: impl Fn(f64) -> bool) -> bool {
        let Self::Values(values) = self else { return true };
        numbers_of(*values).is_ok_and(|numbers| numbers[..values.count()].iter().all(|number| test(*number)))
    }

    pub fn fits(&self, element: ElementType) -> bool {
        self.all(|number| holds(element, number))
    }

    /// With each constant at the nearest value of that type, unless it is one that the call will refuse.
    pub fn rounded_to(self, element: ElementType) -> Self {
        match self {
            Self::Values(values) if values.element() != element && NUMERIC.contains(&element) => numbers_of(values)
                .map_or(self, |numbers| Self::Values(AnyValues::nearest(element, &numbers[..values.count()]))),
            _ => self,
        }
    }

    /// As the map loop's operations take it.
    pub fn pixels(self, element: ElementType) -> AnyPixels<'a> {
        match self.rounded_to(element) {
            Self::Image(image) => AnyPixels::Image(image),
            Self::Values(values) => AnyPixels::Constant(values),
        }
    }
}

/// Whether the number is one of an integer type's values. Any is near enough to a float.
pub(crate) fn holds(element: ElementType, number: f64) -> bool {
    let whole = number as i32;
    let is_in_range = match element {
        ElementType::U8 => u8::try_from(whole).is_ok(),
        ElementType::I8 => i8::try_from(whole).is_ok(),
        ElementType::U16 => u16::try_from(whole).is_ok(),
        ElementType::I16 => i16::try_from(whole).is_ok(),
        ElementType::I32 => true,
        _ => return true,
    };
    is_in_range && f64::from(whole) == number
}

/// The values, and then zeros.
pub(crate) fn numbers_of(values: AnyValues) -> Result<[f64; 4]> {
    fn widen<T: Scalar>(words: &[u64; 4]) -> [f64; 4] {
        std::array::from_fn(|i| cast_slice::<_, T>(words)[i].cast())
    }
    let words = &values.words();
    Ok(match values.element() {
        ElementType::U8 => widen::<u8>(words),
        ElementType::I8 => widen::<i8>(words),
        ElementType::U16 => widen::<u16>(words),
        ElementType::I16 => widen::<i16>(words),
        ElementType::I32 => widen::<i32>(words),
        ElementType::F16 => widen::<f16>(words),
        ElementType::F32 => widen::<f32>(words),
        ElementType::F64 => widen::<f64>(words),
        other => return Err(Error::unsupported(&other)),
    })
}

/// An image without a lifetime.
#[derive(Clone, Copy)]
pub(crate) struct Side {
    pub plane: Plane,
    pub element: ElementType,
    pub channels: usize,
}

impl Side {
    fn of(image: AnyView<'_>) -> Result<Self> {
        let (pixel, plane) = (image.pixel(), image.plane());
        if !NUMERIC.contains(&pixel.element) {
            return Err(Error::unsupported(&pixel.element));
        }
        if plane.row_bytes > Plane::LIMIT {
            return Err(Error::TooLarge);
        }
        Ok(Self { plane, element: pixel.element, channels: pixel.layout.channels() })
    }

    pub fn pixel_bytes(&self) -> usize {
        self.element.bytes() * self.channels
    }
}

/// Its planes come from views, the output's from a mutable one, or from temporaries, that outlive it. They have one
/// size and location, and an input is either apart from the output or exactly in its place.
pub(crate) struct Images {
    /// The two operands and the mask, where they are images.
    pub inputs: [Option<Side>; 3],
    /// The two operands, where they are constants.
    pub constants: [Option<AnyValues>; 2],
    pub output: Side,
    /// The operands'.
    pub layout: LayoutType,
}

impl Images {
    /// `None` if there are no pixels.
    pub fn new(
        operands: [Option<Term<'_>>; 2],
        mask: Option<AnyView<'_>>,
        dst: &AnyViewMut<'_>,
        layout: LayoutType,
        temporaries: &mut Temporaries,
    ) -> Result<Option<Self>> {
        let mut images = Self { inputs: [None; 3], constants: [None; 2], output: Side::of(dst.as_view())?, layout };
        let mask = mask.map(|mask| mask.of_type(MASK).map(Term::Image)).transpose()?;
        for (i, term) in operands.into_iter().chain([mask]).enumerate() {
            match term {
                Some(Term::Image(image)) => {
                    if i == 0 && operands[1].is_none() || image.pixel().layout != LayoutType::C1 {
                        image.of_type(image.pixel().with_layout(layout))?;
                    }
                    if image.size() != dst.size() {
                        return Err(Error::SizeMismatch(dst.size(), image.size()));
                    }
                    images.inputs[i] = Some(Side::of(image)?);
                }
                Some(Term::Values(values)) => images.constants[i] = Some(values),
                None => {}
            }
        }
        let output = images.output;
        let locations = images.inputs.iter().flatten().map(|side| side.plane.location);
        images.output.plane.location = common_location(output.plane.location, locations)?;
        if output.plane.is_empty() {
            return Ok(None);
        }
        for side in images.inputs.iter_mut().flatten() {
            let place = |side: &Side| (side.plane.data, side.plane.step, side.element.bytes(), side.channels);
            if place(side) != place(&output) {
                // SAFETY: the input comes from a view.
                unsafe { temporaries.detach(&mut side.plane, [&output.plane]) }?;
            }
        }
        images.merge_rows();
        Ok(Some(images))
    }

    pub fn location(&self) -> Location {
        self.output.plane.location
    }

    pub fn size(&self) -> Size {
        self.output.plane.size(self.output.pixel_bytes())
    }

    pub fn sides(&self) -> impl Iterator<Item = &Side> {
        self.inputs.iter().flatten().chain([&self.output])
    }

    /// Whether the last of four channels of the output keeps its value.
    pub fn keeps_alpha(&self) -> bool {
        self.layout.keeps_alpha() && self.output.channels == 4
    }

    /// Whether some of the output is not stored to.
    pub fn is_partial(&self) -> bool {
        self.inputs[2].is_some() || self.keeps_alpha()
    }

    /// An operand's constants for a row's first four elements, in the working type.
    pub fn first_four(&self, operand: usize, work: ElementType) -> Option<[u64; 4]> {
        let Term::Values(values) = Term::Values(self.constants[operand]?).rounded_to(work) else { return None };
        let (given, mut four, bytes) = (values.words(), [0_u64; 4], work.bytes());
        for (i, place) in bytemuck::cast_slice_mut::<_, u8>(&mut four).chunks_exact_mut(bytes).take(4).enumerate() {
            let channel = (i % self.layout.channels()).min(values.count() - 1);
            place.copy_from_slice(&cast_slice(&given)[channel * bytes..][..bytes]);
        }
        Some(four)
    }

    /// Images without padding become one long row, so that narrow ones run at full speed.
    fn merge_rows(&mut self) {
        if self
            .sides()
            .all(|Side { plane, .. }| plane.is_contiguous() && plane.row_bytes * plane.height <= Plane::LIMIT)
        {
            for Side { plane, .. } in self.inputs.iter_mut().flatten().chain([&mut self.output]) {
                *plane = Plane { row_bytes: plane.row_bytes * plane.height, height: 1, ..*plane };
            }
        }
    }
}

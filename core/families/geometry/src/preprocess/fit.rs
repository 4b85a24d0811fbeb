//! Where a picture goes in its output image.

use oxpp_base::{Error, Plane, Result, Size};
use oxpp_loops::sample::Region;

/// How a picture is brought to the output's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fit {
    /// It fills the output, whatever that does to its shape.
    Stretch,
    /// It keeps its shape, is as large as fits, and is centred. An odd pixel of padding goes after it.
    Letterbox,
    /// The same at the top left corner.
    LetterboxAtCorner,
    /// Its shorter side gets this many pixels, and the output takes the centre of that, as torchvision's
    /// `Resize` and `CenterCrop` do.
    ShorterSide(usize),
}

/// `numerator / denominator`, with ties to even.
fn rounded(numerator: u64, denominator: u64) -> u64 {
    let (quotient, remainder) = (numerator / denominator, numerator % denominator);
    quotient + u64::from(2 * remainder + quotient % 2 > denominator)
}

impl Fit {
    /// The rectangle that a picture is resized to, in the output's pixels. It may reach past the output.
    /// This takes a model's boxes back to the picture.
    pub fn place(self, picture: Size, output: Size) -> Result<Region> {
        let shorter = if let Self::ShorterSide(pixels) = self { pixels } else { 1 };
        let given = [picture.width, picture.height, output.width, output.height, shorter];
        if given.contains(&0) {
            return Err(Error::Empty);
        }
        if given.iter().any(|&side| side > Plane::LIMIT) {
            return Err(Error::TooLarge);
        }
        let [width, height, across, down, shorter] = given.map(|side| side as u64);
        let sides = match self {
            Self::Stretch => [across, down],
            Self::ShorterSide(_) => [width, height].map(|side| side * shorter / width.min(height)),
            _ if across * height <= down * width => [across, rounded(height * across, width).max(1)],
            _ => [rounded(width * down, height).max(1), down],
        };
        let start = |side: u64, room: u64| match self {
            Self::LetterboxAtCorner => 0,
            _ if side <= room => (room - side) as i32 / 2,
            _ => -(rounded(side - room, 2) as i32),
        };
        let [Ok(width), Ok(height)] = sides.map(i32::try_from) else { return Err(Error::TooLarge) };
        Ok(Region { x: start(sides[0], across), y: start(sides[1], down), width, height })
    }
}

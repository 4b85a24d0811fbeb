//! Which ring a pixel is in.

use oxpp_base::{Result, require, settings, shared_types};

settings! {
    /// The rings of a radial profile. By default they are circles about the first pixel.
    struct RadialProfileSettings {
        /// The centre's column and row. It may be outside the image.
        centre: [f32; 2] = [0.0, 0.0],
        /// How many times as long the rings are along their axis as across it, from 2^-20 to 2^20.
        stretch: f32 = 1.0,
        /// The axis, in radians clockwise from the vertical.
        angle: f32 = 0.0,
    }
}

shared_types! {
    /// A pixel that is `dx` and `dy` from the centre has the squared distance `(across dx + shear dy)² + (down dy)²`.
    /// In that form it falls and then rises along a row even when it is rounded, so a ring meets a row in two runs.
    struct Rings {
        /// The centre's column and row.
        centre: [f32; 2],
        /// It is positive.
        across: f32,
        /// It is 0 for upright rings.
        shear: f32,
        /// It is positive.
        down: f32,
    }
}

const MOST_STRETCH: f32 = (1 << 20) as f32;

impl Rings {
    pub fn new(RadialProfileSettings { centre, stretch, angle }: RadialProfileSettings) -> Result<Self> {
        require(centre.iter().all(|at| at.is_finite()) && angle.is_finite(), "the centre and the angle", "finite")?;
        require((1.0 / MOST_STRETCH..=MOST_STRETCH).contains(&stretch), "the stretch", "from 2^-20 to 2^20")?;
        let ((sin, cos), stretch) = (f64::from(angle).sin_cos(), f64::from(stretch));
        let excess = 1.0 / (stretch * stretch) - 1.0;
        let across = (cos * cos + (sin / stretch).powi(2)).sqrt();
        let (shear, down) = (-excess * sin * cos / across, 1.0 / (stretch * across));
        Ok(Self { centre, across: across as f32, shear: shear as f32, down: down as f32 })
    }

    /// The ring of each pixel of row `y`, by its column. Those that are too far to count get `beyond`.
    #[inline(always)]
    pub fn of_row(self, y: usize, beyond: u32) -> impl Fn(i32) -> u32 + Copy {
        let dy = y as f32 - self.centre[1];
        let (shift, rise) = (self.shear * dy, self.down * dy);
        #[inline(always)]
        move |x| {
            let run = self.across.mul_add(x as f32 - self.centre[0], shift);
            let distance = run.mul_add(run, rise * rise).sqrt();
            // SAFETY: it is a number from 0 to `beyond`, since a minimum passes over NaN.
            unsafe { distance.min(beyond as f32).to_int_unchecked::<i32>() as u32 }
        }
    }
}

//! The matrices that this family's tests share.

use num_complex::Complex64;
use oxpp_base::*;
use oxpp_testing::*;

pub trait Number: Element {
    /// The distance from 1 to the next scalar.
    const EPSILON: f64;

    /// A real type drops the imaginary part.
    fn of(z: Complex64) -> Self;
    fn wide(self) -> Complex64;
}

macro_rules! numbers {
    ($($real:ty),*) => {$(
        impl Number for $real {
            const EPSILON: f64 = <$real>::EPSILON as f64;

            fn of(z: Complex64) -> Self {
                z.re as Self
            }

            fn wide(self) -> Complex64 {
                f64::from(self).into()
            }
        }

        impl Number for Complex<$real> {
            const EPSILON: f64 = <$real>::EPSILON as f64;

            fn of(z: Complex64) -> Self {
                Self { re: z.re as $real, im: z.im as $real }
            }

            fn wide(self) -> Complex64 {
                Complex64::new(self.re.into(), self.im.into())
            }
        }
    )*};
}
numbers!(f32, f64);

/// Rows without gaps, or a ROI at an odd offset among other values.
pub struct Matrix<T: Number> {
    row: Image<T, C1>,
    size: Size,
    margin: usize,
}

const AROUND: Complex64 = Complex64::new(1e9, -1e9);

impl<T: Number> Matrix<T> {
    pub fn new(size: Size, is_roi: bool, memory: Memory, value: impl Fn(usize) -> Complex64) -> Self {
        let margin = usize::from(is_roi);
        let step = size.width + margin;
        let at = |i: usize| if i % step < margin { AROUND } else { value(i / step * size.width + i % step - margin) };
        let elements: Vec<T> = (0..step * size.height + margin).map(|i| T::of(at(i))).collect();
        Self { row: upload(&elements, Size::new(elements.len(), 1), memory), size, margin }
    }

    /// Both parts are from -1 to 1.
    pub fn noise(size: Size, is_roi: bool, seed: u64, memory: Memory) -> Self {
        let part = |i: usize| f64::from(random(seed, i) as i32) / f64::from(i32::MAX);
        Self::new(size, is_roi, memory, |i| Complex64::new(part(2 * i), part(2 * i + 1)))
    }

    fn step(&self) -> isize {
        ((self.size.width + self.margin) * size_of::<T>()) as isize
    }

    pub fn view(&self) -> View<'_, T, C1> {
        // SAFETY: these rows lie within the image.
        unsafe { View::from_raw_parts(self.row.view().as_ptr().add(self.margin), self.step(), self.size) }.unwrap()
    }

    pub fn view_mut(&mut self) -> ViewMut<'_, T, C1> {
        // SAFETY: nothing else borrows it.
        unsafe { self.alias() }
    }

    /// # Safety
    /// Only one operation may use it, and the matrix meanwhile only as its source.
    pub unsafe fn alias(&self) -> ViewMut<'_, T, C1> {
        // SAFETY: the image's memory is writable, and no reference leads to it.
        unsafe { ViewMut::from_raw_parts(self.view().as_ptr().cast_mut(), self.step(), self.size) }.unwrap()
    }

    /// It also checks the values around them.
    pub fn elements(&self) -> Vec<T> {
        let all = self.row.view().to_vec(STREAM).unwrap();
        let mut around = all.iter().step_by(self.size.width + 1).filter(|_| self.margin > 0);
        assert!(around.all(|value| value.wide() == T::of(AROUND).wide()), "something was written outside the ROI");
        all.chunks_exact(self.size.width + self.margin).flat_map(|row| row[self.margin..].to_vec()).collect()
    }

    pub fn values(&self) -> Vec<Complex64> {
        self.elements().into_iter().map(T::wide).collect()
    }
}

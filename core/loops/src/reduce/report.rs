//! Turns a channel's totals into results. Twin of `reports.cuh`.

use bytemuck::Pod;

use super::lanes::Total;
use super::{Call, WriteElement};
use oxpp_base::Point;
use crate::reduce::walk::host_row_mut;

pub struct Report<'a> {
    pub call: &'a Call,
    /// The channel's place among the results.
    pub index: usize,
    pub fields: [Total; 5],
    /// The chosen pixels.
    pub count: usize,
    /// What was taken from each image's values before they were summed.
    pub pivots: [f64; 2],
}

impl Report<'_> {
    fn write_with(&self, output: usize, write: impl FnOnce(&mut [u8])) {
        if let Some(plane) = &self.call.outputs[output] {
            let bytes = plane.row_bytes / self.call.results.len();
            // SAFETY: outputs come from mutable views, and this borrow ends before another begins.
            write(&mut unsafe { host_row_mut::<u8>(plane, 0) }[self.index * bytes..][..bytes]);
        }
    }

    fn write(&self, output: usize, value: impl Pod) {
        self.write_with(output, |bytes| bytes.copy_from_slice(bytemuck::bytes_of(&value)));
    }

    pub fn write_sums(&self) {
        let (first, second, count) = (self.fields[0].real, self.fields[1].real, self.count as f64);
        let exact = |field: usize| self.fields[field].exact.unwrap_or_default();
        match self.call.report {
            REPORT_TOTAL => self.write(0, first),
            REPORT_EXACT => self.write(0, exact(0) as i64),
            REPORT_COUNT => self.write(0, first as i32),
            REPORT_ROOT => self.write(0, first.sqrt()),
            REPORT_MEAN => self.write(0, first / count),
            REPORT_MSE => self.write(0, (first / count) as f32),
            REPORT_PSNR => self.write(0, (10.0 * (65025.0 / (first / count)).log10()) as f32),
            REPORT_RATIO => self.write(0, self.ratio(first, second)),
            REPORT_ROOT_RATIO => self.write(0, self.ratio(first.sqrt(), second.sqrt())),
            REPORT_HALVES => self.write(0, ((exact(0) << 32) + exact(1)) as f64),
            REPORT_SPREAD => {
                let spread = self.scatter(0, 0, 1);
                self.write(0, if self.count == 0 { 0.0 } else { self.mean(0) });
                self.write(1, if self.count == 0 || spread < 0.0 { 0.0 } else { spread.sqrt() / count });
            }
            REPORT_QUALITY => {
                let (a, b, spreads) = (self.mean(0), self.mean(1), self.scatter(0, 0, 2) + self.scatter(1, 1, 3));
                // Two flat images agree in structure, and two with means of zero in brightness.
                let agreement = |product: f64, squares: f64| if squares == 0.0 { 1.0 } else { 2.0 * product / squares };
                self.write(0, (agreement(self.scatter(0, 1, 4), spreads) * agreement(a * b, a * a + b * b)) as f32);
            }
            other => unreachable!("report {other} is not of sums"),
        }
    }

    fn ratio(&self, dividend: f64, divisor: f64) -> f64 {
        match dividend {
            _ if divisor != 0.0 || dividend.is_nan() => dividend / divisor,
            0.0 => 0.0,
            _ => self.call.unbounded,
        }
    }

    fn mean(&self, image: usize) -> f64 {
        self.pivots[image] + self.fields[image].real / self.count as f64
    }

    /// The count squared times a covariance, from these fields. For integers it is exact until it is rounded.
    fn scatter(&self, a: usize, b: usize, products: usize) -> f64 {
        let [a, b, products] = [a, b, products].map(|field| self.fields[field]);
        match (a.exact, b.exact, products.exact) {
            (Some(a), Some(b), Some(products)) => (self.count as i128 * products - a * b) as f64,
            _ => self.count as f64 * products.real - a.real * b.real,
        }
    }

    /// Adding zero makes both of a float's zeros one, whichever was met first.
    fn write_extreme(&self, field: usize, value: f64, write: WriteElement) {
        self.write_with(3 * field, |bytes| write(value + 0.0, bytes));
    }

    pub fn write_range(&self, write: WriteElement) {
        let found = self.fields[0].real <= self.fields[1].real;
        (0..2)
            .for_each(|field| self.write_extreme(field, if found { self.fields[field].real } else { f64::NAN }, write));
    }

    pub fn write_places(&self, write: WriteElement, places: [Option<Point>; 2]) {
        for (field, place) in places.into_iter().enumerate() {
            self.write_extreme(field, place.map_or(0.0, |_| self.fields[field].real), write);
            self.write(3 * field + 1, place.unwrap_or_default().x as i32);
            self.write(3 * field + 2, place.unwrap_or_default().y as i32);
        }
    }
}

//! Compares `oxpp_core::numeric` with its C++ twins, which a build of `tests_c/numerics.cpp` evaluates:
//! on every value of the 8- and 16-bit types, and on edge values of the rest.
//!
//! usage: numeric_twins PROGRAM

use std::any::type_name;
use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

use bytemuck::{cast_slice, cast_slice_mut};
use oxpp_core::f16;
use oxpp_core::numeric::*;

const DIRECTIONS: [Round; 4] = [Round::NearestEven, Round::Down, Round::Up, Round::TowardZero];

/// Three operands of four lanes.
type Operands<T> = [[T; 4]; 3];

/// What the C++ must give for one set of operands: a name, a value, and whether a few last bits may differ.
struct Expected<T>(Vec<(&'static str, T, bool)>);

impl<T: Scalar> Expected<T> {
    fn put<V: Vector<Scalar = T>>(&mut self, name: &'static str, value: V) {
        let transcendental = !T::INTEGER && (name == "exp" || name.starts_with("pow"));
        self.0.extend((0..size_of::<V>() / size_of::<T>()).map(|i| (name, value.lane(i), transcendental)));
    }

    fn cast<V: Vector<Scalar = T>>(&mut self, from: impl Broadcast<V>) {
        self.put("saturate_cast", saturate_cast::<V>(from));
    }

    fn math<V: Vector<Scalar = T> + Broadcast<V>>(&mut self, operands: &Operands<T>) {
        let [a, b, c] = operands.map(|lanes| V::from_fn(|i| lanes[i]));
        DIRECTIONS.into_iter().for_each(|direction| self.put("round", round(a, direction)));
        self.put("min", min(a, b));
        self.put("max", max(a, b));
        self.put("clamp", clamp(a, b, c));
        self.put("clamp to scalars", clamp(a, -100.5, 1000));
        self.put("abs", abs(a));
        self.put("sqrt", sqrt(a));
        self.put("exp", exp(a));
        self.put("pow", pow(a, b));
        self.put("pow 2", pow(a, 2));
        self.put("pow -0.5", pow(a, -0.5_f32));
    }
}

fn values<T: Scalar>() -> Vec<T> {
    if size_of::<T>() <= 2 {
        return (0..1_u32 << (8 * size_of::<T>()))
            .map(|bits| bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<T>()]))
            .collect();
    }
    let powers =
        [-1074, -150, -149, -126, -25, -24, -14, -1, 0, 1, 2, 7, 8, 11, 15, 16, 23, 24, 31, 32, 53, 127, 128, 1023]
            .map(|power| f64::from(power).exp2());
    let near_powers =
        powers.into_iter().flat_map(|power| [-1.5, -1.0, -0.5, 0.0, 0.5, 1.0].map(|offset| power + offset));
    let centres =
        near_powers.chain([65504.0, 65520.0, 1.0 + 0.5_f64.powi(11), 88.7, 709.7, f64::MAX, f64::INFINITY, f64::NAN]);
    let neighbours =
        |x: f64| [x, x.next_up(), x.next_down(), (x as f32).next_up().into(), (x as f32).next_down().into()];
    let mut values: Vec<T> = centres.flat_map(neighbours).flat_map(|x| [x.cast(), (-x).cast()]).collect();
    values.sort_by(|a, b| a.cast::<f64>().total_cmp(&b.cast()));
    values.dedup_by_key(|value| value.cast::<f64>().to_bits());
    values
}

/// Every value in every lane, and for the 8-bit types every pair of values.
fn operands<T: Scalar>() -> Vec<Operands<T>> {
    let values = values::<T>();
    let at = |i: usize| std::array::from_fn(|lane| values[(i + 61 * lane) % values.len()]);
    (0..1 << 16).map(|i: usize| [at(i), at(i / values.len() * 37 + i % values.len() * 40_503), at(i / 7)]).collect()
}

fn agree<T: Scalar>(want: T, got: T, transcendental: bool) -> bool {
    let bits = |value: T| bytemuck::bytes_of(&value).iter().rev().fold(0, |bits, byte| bits << 8 | u64::from(*byte));
    let last_places = if !transcendental {
        0
    } else if size_of::<T>() == 2 {
        1
    } else {
        4
    };
    match (want.cast::<f64>().is_nan(), got.cast::<f64>().is_nan()) {
        (false, false) => bits(want).abs_diff(bits(got)) <= last_places,
        (a, b) => a && b,
    }
}

struct Twin {
    program: Child,
    compared: usize,
}

impl Twin {
    fn compare<T: Scalar, To: Scalar>(&mut self, types: [i32; 2], expect: impl Fn(&Operands<T>, &mut Expected<To>)) {
        let operands = operands::<T>();
        let input = self.program.stdin.as_mut().expect("it is piped");
        input
            .write_all(
                &[cast_slice(&[types[0], types[1], operands.len() as i32]), cast_slice::<_, u8>(&operands)].concat(),
            )
            .expect("the program reads");

        let mut expected = Expected(Vec::new());
        expect(&operands[0], &mut expected);
        let mut results = vec![To::zeroed(); operands.len() * expected.0.len()];
        self.program
            .stdout
            .as_mut()
            .expect("it is piped")
            .read_exact(cast_slice_mut(&mut results))
            .expect("the program answers");
        for (operands, results) in operands.iter().zip(results.chunks(expected.0.len())) {
            expected.0.clear();
            expect(operands, &mut expected);
            for (i, (&(name, want, transcendental), &got)) in expected.0.iter().zip(results).enumerate() {
                let (from, to) = (type_name::<T>(), type_name::<To>());
                assert!(
                    agree(want, got, transcendental),
                    "{name} (result {i}), {from} to {to}, of {operands:?}: Rust has {want:?} and C++ {got:?}"
                );
            }
        }
        self.compared += results.len();
    }

    fn casts<T: Scalar, To: Scalar>(&mut self, types: [i32; 2]) {
        self.compare::<T, To>(types, |&[a, ..], expected| {
            expected.cast::<To>(a[0]);
            expected.cast::<[To; 1]>([a[0]]);
            expected.cast::<[To; 2]>([a[0], a[1]]);
            expected.cast::<[To; 3]>([a[0], a[1], a[2]]);
            expected.cast::<[To; 4]>(a);
            DIRECTIONS.into_iter().for_each(|direction| expected.put("round_to", round_to::<To>(a[0], direction)));
            expected.put("round_to", round_to::<[To; 2]>([a[0], a[1]], Round::Up));
        });
    }

    fn all_from<T: Scalar>(&mut self, index: i32) {
        self.compare::<T, T>([index, -1], |operands, expected| {
            expected.math::<T>(operands);
            expected.math::<[T; 1]>(operands);
            expected.math::<[T; 2]>(operands);
            expected.math::<[T; 3]>(operands);
            expected.math::<[T; 4]>(operands);
        });
        for (to, casts) in (0..).zip(for_each_type!(Self::casts, T)) {
            casts(self, [index, to]);
        }
    }
}

/// A generic function's instances, in the order of the C++ program's `Types`.
macro_rules! for_each_type {
    ($owner:ident::$function:ident $(, $first:ty)?) => {
        [
            $owner::$function::<$($first,)? u8>,
            $owner::$function::<$($first,)? i8>,
            $owner::$function::<$($first,)? u16>,
            $owner::$function::<$($first,)? i16>,
            $owner::$function::<$($first,)? u32>,
            $owner::$function::<$($first,)? i32>,
            $owner::$function::<$($first,)? f16>,
            $owner::$function::<$($first,)? f32>,
            $owner::$function::<$($first,)? f64>,
        ]
    };
}
use for_each_type;

fn main() {
    let path = std::env::args().nth(1).expect("usage: numeric_twins PROGRAM");
    let program = Command::new(&path).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("the program starts");
    let mut twin = Twin { program, compared: 0 };
    for (from, all_from) in (0..).zip(for_each_type!(Twin::all_from)) {
        all_from(&mut twin, from);
    }
    assert!(twin.program.wait().expect("the program ends").success());
    println!("{} results of {path} agree with Rust's", twin.compared);
}

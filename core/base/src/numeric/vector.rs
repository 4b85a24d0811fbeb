use super::Scalar;

/// A scalar, or an array of them.
pub trait Vector: Copy {
    /// The type of each lane.
    type Scalar: Scalar;

    /// Builds one from each lane's value.
    fn from_fn(lane: impl FnMut(usize) -> Self::Scalar) -> Self;

    /// Lane `i`. A scalar stands for all lanes.
    fn lane(self, i: usize) -> Self::Scalar;
}

impl<T: Scalar> Vector for T {
    type Scalar = T;

    #[inline(always)]
    fn from_fn(mut lane: impl FnMut(usize) -> T) -> T {
        lane(0)
    }

    #[inline(always)]
    fn lane(self, _: usize) -> T {
        self
    }
}

impl<T: Scalar, const N: usize> Vector for [T; N] {
    type Scalar = T;

    #[inline(always)]
    fn from_fn(lane: impl FnMut(usize) -> T) -> Self {
        std::array::from_fn(lane)
    }

    #[inline(always)]
    fn lane(self, i: usize) -> T {
        self[i]
    }
}

/// What can stand beside a `V`: any scalar, or a vector of its length with any element type.
pub trait Broadcast<V: Vector>: Vector {}

impl<T: Scalar, V: Vector> Broadcast<V> for T {}
impl<T: Scalar, U: Scalar, const N: usize> Broadcast<[U; N]> for [T; N] {}

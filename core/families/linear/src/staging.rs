//! Memory as other libraries need it.

use oxpp_base::os::memory;
use oxpp_base::{Plane, Result, Temporaries};

/// A single row's step means nothing, so it gets the one that every library takes.
pub fn with_usual_step(plane: Plane) -> Plane {
    if plane.height == 1 { Plane { step: plane.row_bytes as isize, ..plane } } else { plane }
}

/// A temporary of that size, whose rows go downwards without gaps.
pub fn dense_like(plane: &Plane, temporaries: &mut Temporaries) -> Result<Plane> {
    let data = temporaries.bytes(plane.row_bytes * plane.height, plane)?;
    Ok(Plane { data, step: plane.row_bytes as isize, ..*plane })
}

/// Fails as an allocation of that size would. Other crates abort when theirs fail, so this comes first.
pub fn require_room(bytes: usize) {
    std::hint::black_box(memory::with_capacity::<u8>(bytes));
}

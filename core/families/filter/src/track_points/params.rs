//! What both back ends of the tracker work from.
//!
//! A point has four arrays of floats whose rows have one pitch, so that a neighbour is at a fixed distance: a patch of
//! an image, the first image's samples, and their two gradients. A cell is one channel of one place in such a row.

use oxpp_base::cuda::{DevicePlane, Divisor};
use oxpp_base::{ElementType, shared_constants, shared_types};

shared_constants! {
    /// The most levels of a pyramid. With more, the smallest could not have two pixels.
    MAX_TRACKED_LEVELS = 30;
    /// Threads that track a point. A sum's term for cell `i` goes to part `i` modulo this, on either device.
    TRACKER_THREADS = 128;
    /// The most cells of an array of the usual kernel.
    FEW_CELLS = 768;
    /// The most that fit in shared memory.
    MANY_CELLS = 2816;
}

shared_types! {
    /// The arithmetic.
    struct TrackerTerms {
        /// The window's columns and rows.
        window: [i32; 2],
        /// The images' channels.
        channels: Divisor,
        /// Cells in a row: those of the window and of three more pixels.
        pitch: Divisor,
        /// Cells from the window's first to its last.
        cells: u32,
        /// Cells in an array.
        array: u32,
        /// As in the settings.
        iterations: u32,
        /// As in the settings.
        least_step: f32,
        /// As in the settings.
        least_determinant: f32,
        /// Multiplies the sum of the differences' magnitudes.
        error_scale: f32,
    }

    /// One level of both pyramids.
    struct TrackedLevel {
        /// The image that the points are in, and the one that they are sought in.
        images: [DevicePlane; 2],
        /// Their columns and rows.
        size: [i32; 2],
    }

    /// The launch.
    struct TrackerParams {
        /// Two floats for each point.
        points: *mut u8,
        /// Where to start looking.
        guesses: *mut u8,
        /// Where they are found.
        places: *mut u8,
        /// A byte for each.
        found: *mut u8,
        /// A float for each, or null.
        errors: *mut u8,
        /// Each block's arrays, if they do not fit in shared memory.
        arrays: *mut u8,
        /// The points.
        count: u32,
        /// The images' element.
        element: ElementType,
        /// The arithmetic.
        terms: TrackerTerms,
        /// The levels that are in use.
        level_count: i32,
        /// The largest is the first.
        levels: [TrackedLevel; MAX_TRACKED_LEVELS as usize],
    }
}

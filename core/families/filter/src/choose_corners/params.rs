//! What both back ends of the choice of corners work from.
//!
//! A candidate is a key of 64 bits: its strength's bits as an `f32`, and then its pixel's index. Greater keys come first.

use oxpp_base::cuda::{DevicePlane, Divisor};
use oxpp_base::{shared_constants, shared_types};

use super::Suppression;

shared_constants! {
    /// Threads in a block that surveys, gathers, sorts, merges or lists.
    CHOICE_THREADS = 256;
    /// The most blocks that survey the image.
    SURVEY_BLOCKS = 512;
    /// Pixels of a row that a warp surveys at a time.
    SURVEY_PIXELS = 256;
    /// Columns of a strip in which a warp gathers candidates.
    GATHER_COLUMNS = 30;
    /// Its rows.
    GATHER_ROWS = 16;
    /// Lanes that find one key's place.
    RANKING_LANES = 4;
    /// Keys whose places a block finds at a time.
    RANKED_KEYS = CHOICE_THREADS / RANKING_LANES;
    /// Keys in a run before the first merge.
    SORTED_RUN = 512;
    /// Runs that a launch merges into one.
    MERGED_RUNS = 16;
    /// Threads in the one block that keeps corners apart.
    SPACING_THREADS = 512;
}

shared_types! {
    /// The rules.
    struct ChoiceTerms {
        /// The image's columns.
        width: Divisor,
        /// Its rows.
        height: i32,
        /// As in the settings.
        threshold: f32,
        /// As in the settings.
        quality: f32,
        /// As in the settings.
        suppression: Suppression,
        /// As in the settings.
        margin: i32,
        /// As in the settings.
        excluded_suppress: bool,
        /// The least square of the distance between corners.
        least_square: u64,
        /// The side of a cell of the grid of chosen corners. At most three fit in one, so a cell is four words: their
        /// number and their pixels' indices.
        cell: Divisor,
        /// Cells in a row of the grid. Empty ones surround it.
        cells_across: u32,
        /// All its cells, or 0 if any two pixels are far enough apart.
        cells: u32,
        /// The most corners.
        capacity: u32,
    }

    /// Each launch.
    struct ChoiceParams {
        /// The response.
        src: DevicePlane,
        /// It may be null.
        mask: DevicePlane,
        /// Each corner's two floats.
        points: *mut u8,
        /// Its strength, or null.
        strengths: *mut u8,
        /// Their number.
        count: *mut u8,
        /// The number of candidates, and then each surveying block's greatest response.
        totals: *mut u8,
        /// Two lists of keys. The sort and each merge move them to the other.
        keys: [*mut u8; 2],
        /// The grid.
        grid: *mut u8,
        /// The blocks that survey.
        surveyors: u32,
        /// The launch's pieces across the image.
        across: Divisor,
        /// The merges before this launch.
        merges: u32,
        /// The rules.
        terms: ChoiceTerms,
    }
}

//! The release of NPP that liboxpp stands in for.

mod process;

use std::sync::{LazyLock, Once};

use oxpp_base::Error;
use oxpp_base::os::environment;

use crate::enums::*;
use crate::exports::oxpp_release::STATED;
use crate::failure::{Failure, Outcome};
use crate::releases::{DEFAULT_RELEASE, NAMES, RELEASES, RENUMBERED, Release};
use crate::values::{Named, out};

/// An `int` or a `size_t`, by the release. The headers define it.
pub type OxppCount = usize;
/// The same for the watershed's query, which changed later.
pub type OxppWatershedCount = usize;

/// Answers a query whose answer's type is the release's.
///
/// # Safety
/// `answer` must be null, the GPU's, or writable.
#[inline(never)]
pub unsafe fn report_bytes(answer: Named<*mut OxppCount>, bytes: usize) -> Outcome {
    // SAFETY: it is null, the GPU's or writable.
    unsafe { report_bytes_in(answer, bytes, Release::counts_in_ints) }
}

/// # Safety
/// As for [`report_bytes`].
pub unsafe fn report_watershed_count(answer: Named<*mut OxppWatershedCount>, bytes: usize) -> Outcome {
    // SAFETY: it is null, the GPU's or writable.
    unsafe { report_bytes_in(answer, bytes, Release::watershed_counts_in_ints) }
}

/// # Safety
/// As for [`report_bytes`].
unsafe fn report_bytes_in(answer: Named<*mut usize>, bytes: usize, is_int: fn(&Release) -> bool) -> Outcome {
    if certainly(answer.name, "the type that a size query writes", is_int)? {
        let bytes = i32::try_from(bytes).map_err(|_| Failure::blaming("oSizeROI", Error::TooLarge))?;
        // SAFETY: in this release the pointer is null, the GPU's or leads to an int, and the borrow ends here.
        return unsafe { out(answer.cast()) }.map(|place| *place = bytes);
    }
    // SAFETY: it is null, the GPU's or writable, and the borrow ends here.
    unsafe { out(answer) }.map(|place| *place = bytes)
}

/// There is at least one. What the program was compiled for comes first, because its prototypes are that release's.
fn candidates() -> &'static [Release] {
    static FOUND: LazyLock<&[Release]> = LazyLock::new(|| {
        let named = environment::read("OXPP_NPP_RELEASE", NAMES, Release::by_name).map(std::slice::from_ref);
        let default = RELEASES.iter().find(|release| release.cuda == DEFAULT_RELEASE).map(std::slice::from_ref);
        named.or_else(|| Some(process::candidates()).filter(|found| !found.is_empty())).or(default).unwrap_or(&RELEASES)
    });
    STATED.get().map_or_else(|| *FOUND, |release| std::slice::from_ref(release))
}

/// The release, or where it cannot be told the one that is nearest to the default.
#[inline(never)]
pub fn release() -> &'static Release {
    let candidates = candidates();
    candidates.iter().rfind(|release| release.cuda <= DEFAULT_RELEASE).unwrap_or(&candidates[0])
}

/// An answer on which a guess would do harm. It is refused unless every release that is possible gives the same.
#[inline(never)]
pub fn certainly(argument: &'static str, topic: &str, answer: fn(&Release) -> bool) -> Outcome<bool> {
    let (candidates, likely) = (candidates(), release());
    if candidates.iter().all(|release| answer(release) == answer(likely)) {
        return Ok(answer(likely));
    }
    let cause = format!(
        "{topic} differs among the releases of CUDA {}, and the process does not show which it was built for. \
         Set OXPP_NPP_RELEASE to that version of CUDA, such as {}",
        likely.cuda[0],
        likely.name()
    );
    // The program knows only NPP, so it cannot ask for the message.
    static TOLD: Once = Once::new();
    TOLD.call_once(|| environment::print_line(format_args!("a call is refused: {cause}")));
    Err(Failure::new(NPP_NOT_SUPPORTED_MODE_ERROR, argument, cause))
}

/// A status under the release's own number for it.
pub(crate) fn numbered(status: NppStatus) -> NppStatus {
    RENUMBERED.iter().find(|row| row.1 == status && release().renumbers_statuses()).map_or(status, |row| row.2)
}

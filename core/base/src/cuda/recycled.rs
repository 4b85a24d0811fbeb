//! Device images that are kept for later allocations of their shape. The driver takes far longer to allocate and free one
//! than most operations on it do.

use std::ptr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::context::Current;
use super::driver::call;
use crate::Result;

/// What one context may keep.
const KEPT_BYTES: usize = 256 << 20;
const KEPT_IMAGES: usize = 64;

struct Kept {
    address: usize,
    row_bytes: usize,
    height: usize,
    pitch: usize,
    /// A context's number is never used again, so an image that a reset has destroyed is never taken.
    context: u64,
}

/// The oldest comes first.
static KEPT: Mutex<Vec<Kept>> = Mutex::new(Vec::new());

fn kept() -> MutexGuard<'static, Vec<Kept>> {
    KEPT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The address and the pitch of an image of the current context.
pub fn take(current: &Current, row_bytes: usize, height: usize) -> Option<(*mut u8, usize)> {
    let mut kept = Some(kept()).filter(|kept| !kept.is_empty())?;
    let wanted = (current.id().ok()?, row_bytes, height);
    let index = kept.iter().rposition(|image| (image.context, image.row_bytes, image.height) == wanted)?;
    let image = kept.remove(index);
    Some((ptr::with_exposed_provenance_mut(image.address), image.pitch))
}

/// Frees the current context's oldest images until they take at most `bytes`.
pub fn trim(current: &Current, bytes: usize) -> Result<()> {
    let (context, mut kept) = (current.id()?, kept());
    loop {
        let own = || kept.iter().enumerate().filter(|(_, image)| image.context == context);
        let held: usize = own().map(|(_, image)| image.pitch * image.height).sum();
        let Some((oldest, _)) = own().next().filter(|_| held > bytes || own().count() > KEPT_IMAGES) else {
            return Ok(());
        };
        // SAFETY: the list owned the image, and no queued work uses it.
        unsafe { call!(current.driver, cuMemFree_v2(ptr::with_exposed_provenance_mut(kept.remove(oldest).address))) }?;
    }
}

/// Waits for queued work, as freeing does, and keeps the image.
///
/// # Safety
/// `data` must be device memory that was allocated with that shape and has that pitch, and must not be used again.
pub unsafe fn keep(data: *mut u8, row_bytes: usize, height: usize, pitch: usize) -> Result<()> {
    let current = Current::owning(data)?;
    // SAFETY: it takes no argument.
    unsafe { call!(current.driver, cuCtxSynchronize()) }?;
    let image = Kept { address: data.expose_provenance(), row_bytes, height, pitch, context: current.id()? };
    // One that is too large by itself goes first, and the others stay.
    if pitch * height > KEPT_BYTES {
        kept().insert(0, image)
    } else {
        kept().push(image)
    }
    trim(&current, KEPT_BYTES)
}

//! Loading a library of NVIDIA's CUDA toolkit, and keeping its handles between calls.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use libloading::Library;
use oxpp_base::cuda::Launcher;
use oxpp_base::{Error, Result};

/// Handles that one context keeps, apart from those that graphs use.
const KEPT_HANDLES: usize = 32;

pub trait Functions: Sized + 'static {
    fn resolve(library: &Library) -> Option<Self>;
}

/// Declares a struct of a library's functions, each of which returns a status.
macro_rules! functions {
    ($name:ident { $($field:ident = $symbol:literal ($($parameter:ty),*);)* }) => {
        struct $name {
            $($field: unsafe extern "C" fn($($parameter),*) -> std::ffi::c_int,)*
        }

        impl $crate::toolkit::Functions for $name {
            fn resolve(library: &libloading::Library) -> Option<Self> {
                // SAFETY: the library's ABI gives each symbol this signature, and it is never unloaded.
                Some(Self { $($field: *unsafe { library.get($symbol.to_bytes_with_nul()) }.ok()?,)* })
            }
        }
    };
}
pub(crate) use functions;

pub struct Toolkit<F> {
    name: &'static str,
    /// The library's own major version in CUDA 13, and in CUDA 12.
    versions: [u32; 2],
    /// The names of its usual failures.
    statuses: &'static [(c_int, &'static str)],
    loaded: OnceLock<(F, Library)>,
}

impl<F: Functions> Toolkit<F> {
    pub const fn new(name: &'static str, versions: [u32; 2], statuses: &'static [(c_int, &'static str)]) -> Self {
        Self { name, versions, statuses, loaded: OnceLock::new() }
    }

    /// From the newest toolkit that the driver can run.
    pub fn load(&self, launcher: &Launcher) -> Result<&F> {
        match self.loaded.get() {
            Some(loaded) => Ok(&loaded.0),
            None => self.load_among(&self.versions[usize::from(launcher.driver_version()? < 13_000)..]),
        }
    }

    fn load_among(&self, versions: &[u32]) -> Result<&F> {
        let stem = self.name.to_lowercase();
        let file =
            |version| if cfg!(windows) { format!("{stem}64_{version}.dll") } else { format!("lib{stem}.so.{version}") };
        let files: Vec<_> = versions.iter().map(file).collect();
        let open = |file: &String| {
            // SAFETY: loading it runs only NVIDIA's own initialisers.
            let library = unsafe { Library::new(file.as_str()) }.ok()?;
            Some((F::resolve(&library)?, library))
        };
        let missing = || Error::MissingLibrary { name: self.name, files: files.join(" or ") };
        let found = files.iter().find_map(open).ok_or_else(missing)?;
        Ok(&self.loaded.get_or_init(|| found).0)
    }

    pub fn check(&self, call: &'static str, status: c_int) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        let name = self.statuses.iter().find(|known| known.0 == status).map_or("an error", |known| known.1);
        Err(Error::Cuda { call, code: status as u32, name: name.into() })
    }
}

/// Handles that take far longer to make than to use. They have no working memory of their own, so work that one
/// has queued in several streams can run at once.
pub struct Handles<Key, Handle> {
    /// The least recently used is first.
    kept: Mutex<Vec<Arc<Kept<Key, Handle>>>>,
}

struct Kept<Key, Handle> {
    /// Those of a context that is gone are never found again, and must not be destroyed.
    context: u64,
    key: Key,
    handle: Mutex<Handle>,
    /// A graph may read its tables at any later time.
    is_in_graph: AtomicBool,
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<Key: PartialEq, Handle> Handles<Key, Handle> {
    pub const fn new() -> Self {
        Self { kept: Mutex::new(Vec::new()) }
    }

    /// Gives `queue` the handle for that key in the launcher's context. No other thread has it meanwhile. Making one may
    /// drop the oldest.
    pub fn with(
        &self,
        launcher: &Launcher,
        key: Key,
        make: impl FnOnce() -> Result<Handle>,
        queue: impl FnOnce(&Handle) -> Result<()>,
    ) -> Result<()> {
        let (context, is_captured) = (launcher.context_number()?, launcher.is_capturing());
        launcher.beside_captures(|| {
            let kept = match self.find(context, &key) {
                Some(kept) => kept,
                None => self.keep(Kept { context, key, handle: Mutex::new(make()?), is_in_graph: false.into() }),
            };
            kept.is_in_graph.fetch_or(is_captured, Ordering::Relaxed);
            queue(&lock(&kept.handle))
        })
    }

    fn find(&self, context: u64, key: &Key) -> Option<Arc<Kept<Key, Handle>>> {
        let mut all = lock(&self.kept);
        let index = all.iter().rposition(|kept| kept.context == context && kept.key == *key)?;
        all[index..].rotate_left(1);
        all.last().cloned()
    }

    fn keep(&self, new: Kept<Key, Handle>) -> Arc<Kept<Key, Handle>> {
        let (new, mut all) = (Arc::new(new), lock(&self.kept));
        let is_spare = |kept: &mut Arc<Kept<Key, Handle>>| {
            Arc::get_mut(kept).is_some_and(|kept| kept.context == new.context && !*kept.is_in_graph.get_mut())
        };
        let is_full = all.iter_mut().map(is_spare).filter(|spare| *spare).count() >= KEPT_HANDLES;
        let oldest = all.iter_mut().position(is_spare).filter(|_| is_full).map(|index| all.remove(index));
        all.push(Arc::clone(&new));
        // Destroying a handle waits for the GPU, which other callers should not.
        drop(all);
        drop(oldest);
        new
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    functions!(Absent {
        _function = c"absent"();
    });

    #[test]
    fn a_missing_library_is_named() {
        let toolkit = Toolkit::<Absent>::new("cuAbsent", [3, 2], &[]);
        let message = toolkit.load_among(&toolkit.versions).err().unwrap().to_string();
        let file = if cfg!(windows) { "cuabsent64_2.dll" } else { "libcuabsent.so.2" };
        assert!(message.contains("NVIDIA's cuAbsent") && message.contains(file), "{message}");
    }

    #[test]
    fn only_a_spare_handle_of_the_same_context_is_dropped() {
        let handles = Handles::new();
        let keep = |context, key, is_in_graph: bool| {
            handles.keep(Kept { context, key, handle: Mutex::new(()), is_in_graph: is_in_graph.into() })
        };
        keep(1, 0, false);
        keep(2, 0, true);
        let _in_use = keep(2, 1, false);
        (2..3 + KEPT_HANDLES).for_each(|key| drop(keep(2, key, false)));
        let is_kept =
            [(1, 0), (2, 0), (2, 1), (2, 2), (2, 3)].map(|(context, key)| handles.find(context, &key).is_some());
        assert_eq!(is_kept, [true, true, true, false, true]);
    }
}

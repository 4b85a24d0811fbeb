//! Covering images that are only read: by a grid's threads on the GPU, and by tiles on the CPU.
//!
//! Both orders depend on the images' size alone, so float sums repeat at any address and thread count.

use std::ops::Range;
use std::slice;


use oxpp_base::os::memory::Gather;
use oxpp_base::{Element, Error, Location, Plane, Result, Size, cpu};

/// The most channels.
pub const CHANNELS: usize = 4;
/// A GPU block for fewer chunks than this would cost more than it gains.
const BLOCK_CHUNKS: usize = 2 * WALK_THREADS as usize;
/// Tiles start at multiples of this many elements, which are whole pixels and whole vectors.
pub const TILE_ALIGNMENT: usize = 48;
/// With no more rows than this, a tile's 32-bit sums cannot overflow.
const TILE_ROWS: usize = 4096;

/// One or two images of one size, and perhaps a mask. The planes come from views that outlive it.
#[derive(Clone, Copy)]
pub struct Walk {
    /// With one image, both are that.
    pub sources: [Plane; 2],
    pub mask: Option<Plane>,
    pub channels: usize,
    pub element_bytes: usize,
    /// About how much of a source is in one of the CPU's tiles.
    pub tile_bytes: usize,
    /// What the GPU's loads count in: an element, a part of a complex one, or half of an `f64`.
    scalar_bytes: usize,
}

/// A part of a walk.
pub struct Tile {
    /// In elements.
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

/// A plane as kernels take it.
pub fn describe(plane: &Plane, scalar_bytes: usize) -> DevicePlane {
    DevicePlane { data: plane.data, step: plane.step as i32, scalars: (plane.row_bytes / scalar_bytes) as u32 }
}

impl Walk {
    pub fn new<T: Element>(sources: [Plane; 2], channels: usize) -> Self {
        Self {
            sources,
            mask: None,
            channels,
            element_bytes: size_of::<T>(),
            tile_bytes: cpu::TASK_COST,
            scalar_bytes: align_of::<T>().min(4),
        }
    }

    /// In pixels.
    pub fn size(&self) -> Size {
        self.sources[0].size(self.channels * self.element_bytes)
    }

    /// In a row.
    pub fn elements(&self) -> usize {
        self.sources[0].row_bytes / self.element_bytes
    }

    /// Where the call runs, if the sizes agree and the rest of its memory is there too.
    pub fn validate(&self, others: impl IntoIterator<Item = Location>) -> Result<Location> {
        let sizes = [self.sources[1].size(self.channels * self.element_bytes)].into_iter();
        if let Some(other) = sizes.chain(self.mask.map(|mask| mask.size(1))).find(|other| *other != self.size()) {
            return Err(Error::SizeMismatch(self.size(), other));
        }
        let own = [self.sources[1]].into_iter().chain(self.mask).map(|plane| plane.location);
        oxpp_base::common_location(self.sources[0].location, own.chain(others))
    }

    fn row_chunks(&self) -> usize {
        let chunks = self.sources[0].row_bytes.div_ceil(WALK_CHUNK_BYTES as usize);
        if self.channels == 3 { chunks.next_multiple_of(3) } else { chunks }
    }

    pub fn chunks(&self) -> usize {
        self.row_chunks() * self.size().height
    }

    /// The most GPU blocks that there is work for.
    pub fn useful_blocks(&self) -> usize {
        self.chunks().div_ceil(BLOCK_CHUNKS)
    }

    pub fn params(&self, blocks: usize) -> WalkParams {
        let (threads, chunks) = (blocks * WALK_THREADS as usize, self.row_chunks());
        WalkParams {
            sources: self.sources.map(|plane| describe(&plane, self.scalar_bytes)),
            mask: self.mask.map(|mask| describe(&mask, 1)).unwrap_or_default(),
            elements: self.elements() as u32,
            height: self.size().height as u32,
            channels: Divisor::new(self.channels as u32),
            chunks: Divisor::new(chunks as u32),
            advance_x: (threads % chunks) as u32,
            advance_y: (threads / chunks) as u32,
        }
    }

    /// Elements across a tile, and its rows.
    fn tile_size(&self) -> (usize, usize) {
        let width = (self.tile_bytes / self.element_bytes).next_multiple_of(TILE_ALIGNMENT);
        (width, (self.tile_bytes / self.sources[0].row_bytes).clamp(1, TILE_ROWS))
    }

    pub fn tile_count(&self) -> usize {
        let (width, height) = self.tile_size();
        self.elements().div_ceil(width) * self.size().height.div_ceil(height)
    }

    pub fn tile(&self, index: usize) -> Tile {
        let (width, height) = self.tile_size();
        let across = self.elements().div_ceil(width);
        let (x, y) = (index % across * width, index / across * height);
        Tile { columns: x..self.elements().min(x + width), rows: y..self.size().height.min(y + height) }
    }

    /// What the pool of threads is told.
    pub fn cost(&self) -> usize {
        self.sources[0].row_bytes * self.size().height
    }

    /// Row `y` of a source.
    #[inline(always)]
    pub fn row<T: Element>(&self, source: usize, y: usize) -> &[T] {
        host_row(&self.sources[source], y)
    }

    pub fn mask_row(&self, y: usize) -> Option<&[u8]> {
        self.mask.as_ref().map(|mask| host_row(mask, y))
    }
}

/// Row `y` of a plane that comes from a live view.
#[inline(always)]
pub fn host_row<T: Element>(plane: &Plane, y: usize) -> &[T] {
    assert!(plane.location == Location::Host && y < plane.height && plane.row(y).cast::<T>().is_aligned());
    // SAFETY: the view vouches for the row, which is aligned host memory, and any bits are an element.
    unsafe { slice::from_raw_parts(plane.row(y).cast(), plane.row_bytes / size_of::<T>()) }
}

/// The same, to write.
///
/// # Safety
/// The plane must come from a mutable view of `T` in host memory, and nothing else may use the row meanwhile.
#[inline(always)]
pub unsafe fn host_row_mut<'a, T: Element>(plane: &Plane, y: usize) -> &'a mut [T] {
    assert!(y < plane.height);
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts_mut(plane.row(y).cast(), plane.row_bytes / size_of::<T>()) }
}

/// `work` of each of `0..tasks`, in that order, whichever threads did it.
pub fn collect_shared<R: Send + Sync>(tasks: usize, cost: usize, work: impl Fn(usize) -> R + Sync) -> Vec<R> {
    let results: Vec<_> = (0..tasks).map(|_| std::sync::OnceLock::new()).gather();
    cpu::share(tasks, cost, &|mine| mine.for_each(|task| drop(results[task].set(work(task)))));
    results.into_iter().map(|result| result.into_inner().expect("each task has run")).gather()
}

/// Merges `work` of each of `0..tasks` in that order, and keeps only some of the results at a time.
pub fn reduce_shared<R: Send + Sync>(
    tasks: usize,
    cost: usize,
    work: impl Fn(usize) -> R + Sync,
    merge: impl FnMut(R, R) -> R,
) -> Option<R> {
    /// Enough that threads seldom wait for each other.
    const TASKS_PER_THREAD: usize = 128;
    let batch = TASKS_PER_THREAD * cpu::threads_for(tasks.div_ceil(TASKS_PER_THREAD));
    let results = |first: usize| {
        let count = batch.min(tasks - first);
        collect_shared(count, cost / tasks * count, |task| work(first + task))
    };
    (0..tasks).step_by(batch).flat_map(results).reduce(merge)
}

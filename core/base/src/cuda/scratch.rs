//! GPU memory that lives, in a stream's order, until it is dropped.
//!
//! It comes from a pool of oxpp's own. A pool's memory would put nodes into a captured graph that stop it from being
//! cloned, nested or instantiated twice, and some GPUs have no pools. Both get plain blocks, which are kept for reuse
//! because freeing one waits for the whole GPU.

use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{mem, ptr};

use cudarc::driver::sys::{
    CUdevice, CUdevice_attribute, CUevent_flags, CUgraph, CUmemAllocationType, CUmemLocationType, CUmemPool_attribute,
    CUmemPoolProps, CUmemoryPool, CUuserObject_flags, CUuserObjectRetain_flags,
};

use super::context::Current;
use super::driver::{Driver, call};
use super::{Stream, memory};
use crate::Result;
use crate::os::system::keep_code_mapped;

/// What a pool keeps between calls. Getting memory back from the system takes longer than most calls do.
const KEPT_BYTES: u64 = 256 << 20;
/// Blocks are powers of two up to this, and multiples of it beyond.
const BLOCK_GRAIN: usize = 64 << 20;

static POOLS: Mutex<Vec<(CUdevice, Option<usize>)>> = Mutex::new(Vec::new());
static IDLE_BLOCKS: Mutex<Vec<Block>> = Mutex::new(Vec::new());

pub struct StreamMemory {
    pub data: *mut u8,
    stream: Stream,
    owner: Owner,
}

enum Owner {
    Pool,
    Block(Block),
    /// It gives the block back when its last copy is destroyed.
    Graph,
}

#[derive(Clone, Copy)]
struct Block {
    address: usize,
    bytes: usize,
    /// A context's number is never used again, so a block that a reset has destroyed is never taken.
    context: u64,
    /// An event that follows its last use.
    done: usize,
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl StreamMemory {
    /// `beside` is GPU memory that the same work uses.
    pub fn new(bytes: usize, stream: Stream, beside: *const u8) -> Result<Self> {
        let current = Current::for_stream(stream, beside)?;
        let (driver, _relaxed) = (current.driver, current.driver.beside_captures());
        let graph = stream.graph(driver)?;
        let allocate = || {
            if graph.is_none()
                && let Some(pool) = pool_of(driver, current.device())?
            {
                let mut data = ptr::null_mut();
                // SAFETY: the pool is live, and it writes a pointer.
                unsafe { call!(driver, cuMemAllocFromPoolAsync(&mut data, bytes, pool, stream.handle())) }?;
                return Ok((data, Owner::Pool));
            }
            let block = Block::take(driver, bytes, graph.is_none().then_some(stream))?;
            let owner = graph.map_or(Ok(Owner::Block(block)), |graph| block.lend(driver, graph))?;
            Ok((ptr::with_exposed_provenance_mut(block.address), owner))
        };
        let (data, owner) = allocate().map_err(|error| memory::allocation_error(error, bytes))?;
        Ok(Self { data, stream, owner })
    }
}

impl Drop for StreamMemory {
    fn drop(&mut self) {
        let Ok(current) = Current::for_stream(self.stream, self.data) else { return };
        let (driver, stream, _relaxed) = (current.driver, self.stream.handle(), current.driver.beside_captures());
        match self.owner {
            // SAFETY: it is freed in the stream that allocated it, after the work that uses it.
            Owner::Pool => _ = unsafe { (driver.cuMemFreeAsync)(self.data, stream) },
            Owner::Block(block) => {
                // SAFETY: the event and the stream are live, and of one context.
                unsafe { (driver.cuEventRecord)(ptr::with_exposed_provenance_mut(block.done), stream) };
                lock(&IDLE_BLOCKS).push(block);
            }
            Owner::Graph => {}
        }
    }
}

/// Pools belong to no context, and survive a reset.
fn pool_of(driver: &Driver, device: CUdevice) -> Result<Option<CUmemoryPool>> {
    let mut pools = lock(&POOLS);
    if let Some((_, known)) = pools.iter().find(|known| known.0 == device) {
        return Ok(known.map(ptr::with_exposed_provenance_mut));
    }
    let mut pool: CUmemoryPool = ptr::null_mut();
    if driver.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, device)? != 0 {
        // SAFETY: zero is a value of each field of the properties. The calls read those and a `u64`, and write a handle.
        unsafe {
            let mut properties: CUmemPoolProps = mem::zeroed();
            properties.allocType = CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
            (properties.location.type_, properties.location.id) =
                (CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE, device);
            call!(driver, cuMemPoolCreate(&mut pool, &properties))?;
            let threshold = CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
            call!(driver, cuMemPoolSetAttribute(pool, threshold, &KEPT_BYTES))?;
        }
    }
    let pool = (!pool.is_null()).then_some(pool);
    pools.push((device, pool.map(|pool| pool.expose_provenance())));
    Ok(pool)
}

impl Block {
    /// A block of the thread's context. With a stream that can wait for it, it may still be in use.
    fn take(driver: &Driver, bytes: usize, waiting: Option<Stream>) -> Result<Self> {
        let (mut context, mut idle) = (0, lock(&IDLE_BLOCKS));
        let event = |block: &Self| ptr::with_exposed_provenance_mut(block.done);
        // SAFETY: the events are of the thread's live context, and each other pointer is a place for one result.
        unsafe {
            call!(driver, cuCtxGetId(ptr::null_mut(), &mut context))?;
            let is_free = |block| waiting.is_some() || (driver.cuEventQuery)(event(block)) == 0;
            let serves = |&i: &usize| idle[i].context == context && idle[i].bytes >= bytes && is_free(&idle[i]);
            if let Some(index) = (0..idle.len()).filter(serves).min_by_key(|&i| idle[i].bytes) {
                if let Some(stream) = waiting {
                    call!(driver, cuStreamWaitEvent(stream.handle(), event(&idle[index]), 0))?;
                }
                return Ok(idle.swap_remove(index));
            }
            drop(idle);
            let bytes = bytes.next_multiple_of(bytes.next_power_of_two().min(BLOCK_GRAIN));
            let (mut data, mut done) = (ptr::null_mut(), ptr::null_mut());
            call!(driver, cuMemAlloc_v2(&mut data, bytes))?;
            call!(driver, cuEventCreate(&mut done, CUevent_flags::CU_EVENT_DISABLE_TIMING as u32))?;
            Ok(Self { address: data.expose_provenance(), bytes, context, done: done.expose_provenance() })
        }
    }

    fn lend(self, driver: &Driver, graph: CUgraph) -> Result<Owner> {
        unsafe extern "C" fn give_back(block: *mut c_void) {
            // SAFETY: it is the box below, and the driver calls this once.
            lock(&IDLE_BLOCKS).push(*unsafe { Box::from_raw(block.cast()) });
        }
        keep_code_mapped();
        let (mut object, block) = (ptr::null_mut(), Box::into_raw(Box::new(self)).cast());
        let unordered = CUuserObject_flags::CU_USER_OBJECT_NO_DESTRUCTOR_SYNC as u32;
        let moved = CUuserObjectRetain_flags::CU_GRAPH_USER_OBJECT_MOVE as u32;
        // SAFETY: the graph is being captured, so is live, and takes over the object's one reference.
        unsafe {
            call!(driver, cuUserObjectCreate(&mut object, block, give_back, 1, unordered))?;
            call!(driver, cuGraphRetainUserObject(graph, object, 1, moved))?;
        }
        Ok(Owner::Graph)
    }
}

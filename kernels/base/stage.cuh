// Places in shared memory through which a warp's segments pass.
#pragma once

#include "common.cuh"

constexpr int VECTOR = 16;
// Copies into a stage are fastest if its lines match those of memory.
constexpr int LINE = 128;

// Keeps the compiler from working a value out again at each use, which it does to save registers.
template <class T>
DEVICE T kept(T value) {
    if constexpr (sizeof(T) == 8) asm("" : "+l"(value));
    else asm("" : "+r"(value));
    return value;
}

// An address there takes one register, and a pointer that is passed about takes two and conversions.
struct Stage {
    u32 address;

    static DEVICE Stage at(const void* place) { return {kept(u32(__cvta_generic_to_shared(place)))}; }

    DEVICE Stage operator+(u32 bytes) const { return {address + bytes}; }

    // A whole vector is read even if few of its words are used: lanes that read single words would meet in the same banks.
    template <int BYTES>
    DEVICE void read(u32* to) const {
        if constexpr (BYTES == 1) asm volatile("ld.shared.u8 %0, [%1];" : "=r"(to[0]) : "r"(address) : "memory");
        if constexpr (BYTES == 4) asm volatile("ld.shared.u32 %0, [%1];" : "=r"(to[0]) : "r"(address) : "memory");
        if constexpr (BYTES == 8) asm volatile("ld.shared.v2.u32 {%0, %1}, [%2];" : "=r"(to[0]), "=r"(to[1]) : "r"(address) : "memory");
        if constexpr (BYTES == 16) asm volatile("ld.volatile.shared.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(address) : "memory");
    }

    template <int BYTES>
    DEVICE void write(const u32* from) const {
        if constexpr (BYTES == 1) asm volatile("st.shared.u8 [%0], %1;" ::"r"(address), "r"(from[0]) : "memory");
        if constexpr (BYTES == 2) asm volatile("st.shared.u16 [%0], %1;" ::"r"(address), "r"(from[0]) : "memory");
        if constexpr (BYTES == 4) asm volatile("st.shared.u32 [%0], %1;" ::"r"(address), "r"(from[0]) : "memory");
        if constexpr (BYTES == 8) asm volatile("st.shared.v2.u32 [%0], {%1, %2};" ::"r"(address), "r"(from[0]), "r"(from[1]) : "memory");
        if constexpr (BYTES == 16) asm volatile("st.shared.v4.u32 [%0], {%1, %2, %3, %4};" ::"r"(address), "r"(from[0]), "r"(from[1]), "r"(from[2]), "r"(from[3]) : "memory");
    }

    // Starts to copy an aligned vector here, without a branch. The thread may read it after `finish_copies`.
    // One that other warps want too passes through the first cache.
    template <bool IS_SHARED>
    DEVICE void copy_if(bool is_wanted, const u8* from) const {
#if __CUDA_ARCH__ >= 800
        if constexpr (IS_SHARED) asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p cp.async.ca.shared.global [%0], [%1], 16; }" ::"r"(address), "l"(from), "r"(u32(is_wanted)) : "memory");
        else asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p cp.async.cg.shared.global [%0], [%1], 16; }" ::"r"(address), "l"(from), "r"(u32(is_wanted)) : "memory");
#else
        if (is_wanted) {
            const uint4 vector = *reinterpret_cast<const uint4*>(global(from));
            const u32 words[] = {vector.x, vector.y, vector.z, vector.w};
            write<VECTOR>(words);
        }
#endif
    }
};

// The room that a segment of these chunks needs at any alignment.
__host__ __device__ constexpr int stage_bytes(int chunk_bytes) { return chunk_bytes ? WARP * chunk_bytes + LINE : 0; }

// The most threads in a block that calls `room_of_warp`.
constexpr int STAGING_THREADS = 256;

// Callers that want the same size share it, unless their `SLOT`s differ.
template <int BYTES, int SLOT = 0>
DEVICE u8* room_of_warp() {
    __shared__ __align__(LINE) u8 rooms[STAGING_THREADS / WARP][BYTES];
    return rooms[threadIdx.x / WARP];
}

// Lanes whose chunks are four vectors would meet in the same banks, so those vectors change places in the stage.
DEVICE u32 swizzle_for(u32 chunk_bytes) { return chunk_bytes == 4 * VECTOR ? 3 * VECTOR : 0; }

DEVICE u32 swizzled(u32 place, u32 swizzle) { return place ^ (place >> 3 & swizzle); }

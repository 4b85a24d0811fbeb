// Copies the same part of several source rows into shared memory, while the threads go on.
#pragma once

#include <base/common.cuh>

// A copy keeps its place within 16 bytes, so it takes up to 15 more.
constexpr int COPIED = 16;

// Ends a group of this thread's copies.
DEVICE void end_copy_group() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits for all but this thread's last LEFT groups.
template <int LEFT>
DEVICE void finish_copy_groups() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(LEFT) : "memory");
#endif
}

// The same memory, at an address that the compiler keeps and does not work out again at each use. The whole warp calls it.
template <class Memory>
DEVICE Memory& of_warp(Memory& shared) {
    return *static_cast<Memory*>(__cvta_shared_to_generic(__shfl_sync(ALL_LANES, u32(__cvta_generic_to_shared(&shared)), 0)));
}

struct RowPart {
    // The bytes that are wanted, and those that a row has before and after them.
    i32 bytes, before, after;
    // The most that a row's wanted bytes and their `lead` come to.
    i32 most;
    // Whether copying that much may reach beyond a row.
    bool at_an_edge;

    // For rows from `data` on. If they `adjoin` others of their image on both sides, a copy may reach into those.
    DEVICE RowPart(const u8* data, i32 step, u32 row_bytes, bool adjoin, u32 begin, u32 end) : bytes(end - begin), before(begin), after(row_bytes - end) {
        const i32 first = lead(data + begin);
        if (step % COPIED == 0) most = first + bytes, at_an_edge = before < first || after < (-most & (COPIED - 1));
        else most = COPIED - 1 + bytes, at_an_edge = before < COPIED || after < 2 * COPIED;
        if (adjoin && row_bytes >= 2 * COPIED) at_an_edge = false;
    }

    static DEVICE u32 lead(const u8* from) { return u32(u64(from)) % COPIED; }

    // LANES threads copy the part at `from` into ROOM bytes at `to`, where it starts after its `lead`, if it is `needed`.
    template <bool AT_AN_EDGE, int LANES, int ROOM>
    DEVICE void copy(const u8* from, u8* to, i32 lane, bool needed = true) const {
        const i32 start = lead(from);
        i32 begin = 0, end = !needed ? 0 : AT_AN_EDGE ? start + bytes : most;
        from = global(reinterpret_cast<const u8*>(u64(from) & ~u64(COPIED - 1)));
        if constexpr (AT_AN_EDGE) {
            // Bytes whose 16 reach beyond the row go singly.
            const i32 last = end;
            if (start > before) begin = COPIED;
            if ((-end & (COPIED - 1)) > after) end &= -COPIED;
#pragma unroll
            for (i32 first = 0; first < 2 * COPIED; first += LANES) {
                const i32 i = first + lane;
                const i32 at = i < COPIED ? i : end + i - COPIED;
                if (at >= start && at < last && (i < COPIED ? at < begin : at >= begin)) to[at] = from[at];
            }
        }
        const u32 own = lane * COPIED;
        copy_from<0, LANES * COPIED, ROOM>(from + own, to + own, own >= begin, end - i32(own));
    }

    // This lane's copies at OFFSET and after, which are APART, until `end`.
    template <int OFFSET, int APART, int ROOM>
    static DEVICE void copy_from(const u8* from, u8* to, bool wanted, i32 end) {
#if __CUDA_ARCH__ >= 800
        // The offset stays in the instruction, and the condition makes no branch.
        asm volatile("{.reg .pred p; setp.gt.s32 p, %2, %3; @p cp.async.cg.shared.global [%0 + %3], [%1 + %3], 16;}" ::"r"(u32(__cvta_generic_to_shared(to))),
                     "l"(from), "r"(wanted ? end : 0), "n"(OFFSET)
                     : "memory");
#else
        if (wanted && end > OFFSET) copy_to_shared<COPIED>(from + OFFSET, to + OFFSET);
#endif
        if constexpr (OFFSET + APART < ROOM) copy_from<OFFSET + APART, APART, ROOM>(from, to, true, end);
    }
};

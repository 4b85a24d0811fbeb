// Counts of the values that are not zero. Twin of nonzero.rs.
#pragma once

#include "report.cuh"

template <class T>
struct ReduceNonZero : Reducer<ReduceNonZero<T>, T, 1, Reach::FLAT> {
    using Report = ReportSums<i64, 1, 1>;
    i32 count = 0;

    DEVICE void add(T a, T, u32, u32) { count += a != 0; }

    DEVICE void add_chunk(const ChunkOf<T>& chunk, const ChunkOf<T>&, u32, u32) requires(sizeof(T) == 1) {
#pragma unroll
        for (const u32 word : chunk.words) count = __dp4a(__vsetne4(word, 0), 0x01010101u, u32(count));
    }

    DEVICE Sums<i64, 1> total() const { return {{count}}; }
};

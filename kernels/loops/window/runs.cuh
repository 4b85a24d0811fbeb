// The results of a run of neighbouring windows along one axis. Twin of runs.rs.
#pragma once

#include "words.cuh"

// Shorter windows than this do not all share a middle.
constexpr int SHARING_WINDOW = TWO_PASS_RUN - 1;

template <class Op, int N>
DEVICE Many<typename Op::Unit, N> combine(const Many<typename Op::Unit, N>& sums, const Many<typename Op::Unit, N>& values) {
    return many<N>([&](int u) { return Op::add(sums[u], values[u]); });
}

// Each window takes its terms in turn. `at(j)` gives term j of the first, and is asked in order.
template <class Op, int N, int RUN, class At>
DEVICE void add_each_term(Many<typename Op::Unit, N> (&sums)[RUN], int window, At at) {
    Many<typename Op::Unit, N> values[RUN + SHARING_WINDOW - 2];
#pragma unroll
    for (int r = 0; r < RUN; ++r) sums[r] = many<N>([](int) { return Op::identity(); });
#pragma unroll
    for (int j = 0; j < RUN - 1; ++j) values[j] = at(j);
#pragma unroll
    for (int k = 0; k < SHARING_WINDOW - 1; ++k) {
        values[RUN - 1 + k] = at(RUN - 1 + k);
#pragma unroll
        for (int r = 0; r < RUN; ++r) sums[r] = combine<Op>(sums[r], values[r + k]);
        if (k + 1 == window) break;
    }
}

// Each window is a suffix of the run's first terms, a middle that all share, and a prefix of its last
// terms. Nothing is subtracted, so it serves extremes, and floats do not drift.
// `fetch(first, count, raw)` loads terms, and `expand` makes units of each.
template <class Op, class Raw, int N, class Fetch, class Expand>
DEVICE void share_middle(Many<typename Op::Unit, N> (&sums)[TWO_PASS_RUN], int window, Fetch fetch, Expand expand) {
    constexpr int RUN = TWO_PASS_RUN;
    auto middle = many<N>([](int) { return Op::identity(); });
    sums[RUN - 1] = middle;
#pragma unroll 1
    for (int first = 0;;) {
        const int count = first == 0 || first == window ? RUN - 1 : min(RUN, window - first);
        Raw raw[RUN];
        fetch(first, count, raw);
        if (first == 0) {
#pragma unroll
            for (int r = RUN - 2; r >= 0; --r) sums[r] = combine<Op>(sums[r + 1], expand(raw[r]));
        } else if (first < window) {
#pragma unroll
            for (int j = 0; j < RUN; ++j)
                if (j < count) middle = combine<Op>(middle, expand(raw[j]));
        } else {
#pragma unroll
            for (int r = 0; r < RUN; ++r) {
                if (r > 0) middle = combine<Op>(middle, expand(raw[r - 1]));
                sums[r] = combine<Op>(sums[r], middle);
            }
            return;
        }
        first += count;
    }
}

// Operations that move elements without changing them. Twin of core's ops/copy.rs and ops/channels.rs.
#pragma once

#include <loops/map/map.cuh>

template <class T>
struct Move {
    static DEVICE void run(const MapArgs&, auto& apply) {
        apply.packed([](u32 word) { return word; });
    }
};

template <class T>
using Fill = Move<T>;
template <class T>
using Pad = Move<T>;

template <int C, class T>
DEVICE Vec<T, C> repeated(T value) {
    Vec<T, C> pixel;
#pragma unroll
    for (T& lane : pixel.lanes) lane = value;
    return pixel;
}

template <class T, int C>
struct Select {
    static DEVICE void run(const MapArgs&, auto& apply) {
        apply([](Vec<T, C> pixel, u8 mask) { return typename Sparse<Vec<T, C>>::Result{pixel, mask}; });
    }
};

template <class T, int C>
struct Extract {
    static DEVICE void run(const MapArgs&, auto& apply) {
        apply([](Vec<T, C> pixel) { return pixel[0]; });
    }
};

template <class T, int FROM, int TO>
using Insert = Extract<T, FROM>;

template <class T, int C>
struct Split {
    static DEVICE void run(const MapArgs&, auto& apply) {
        apply([](Vec<T, C> pixel) { return pixel; });
    }
};

template <class T, int C>
struct Merge {
    static DEVICE void run(const MapArgs&, auto& apply) {
        apply([](auto... planes) { return Vec<T, C>{{planes...}}; });
    }
};

template <class T, int C>
struct Duplicate {
    static DEVICE void run(const MapArgs&, auto& apply) { apply(repeated<C, T>); }
};

// `mode` has a nibble for each output channel: a source channel, or else 3 for `elements[0]` and 4 for
// the second input's.
template <class T, int FROM, int TO>
struct Swap {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        apply([&](Vec<T, FROM> in, auto... kept) {
            Vec<T, 4> choices;
#pragma unroll
            for (int c = 0; c < 4; ++c) choices[c] = c < FROM ? in[c] : T(args.elements[0]);
            Vec<T, TO> out;
#pragma unroll
            for (int c = 0; c < TO; ++c) {
                const u32 from = args.mode >> 4 * c & 15;
                out[c] = from == 0 ? choices[0] : from == 1 ? choices[1] : from == 2 || (FROM == 3 && TO == 3) ? choices[2] : choices[3];
                ((out[c] = from == 4 ? kept[c] : out[c]), ...);
            }
            return out;
        });
    }
};

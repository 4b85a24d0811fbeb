// Moves the scalars of a chunk about.
#pragma once

#include "common.cuh"

// The chunk whose scalar `i` is scalar `source(i)` of `from`, in one permute for each word it draws on.
template <class To, class From, class Source>
DEVICE To rearranged(const From& from, Source source) {
    constexpr int SIZE = sizeof(typename To::Scalar);
    To to;
#pragma unroll
    for (int w = 0; w < To::WORDS; ++w) {
        if constexpr (SIZE == 4) {
            to.words[w] = from.words[source(w)];
        } else if constexpr (SIZE == 2) {
            const int a = source(2 * w), b = source(2 * w + 1);
            to.words[w] = __byte_perm(from.words[a / 2], from.words[b / 2], 0x5410 + a % 2 * 0x22 + b % 2 * 0x2200);
        } else {
            const int a = source(4 * w), b = source(4 * w + 1), c = source(4 * w + 2), d = source(4 * w + 3);
            const int other = b / 4 != a / 4 ? b / 4 : c / 4 != a / 4 ? c / 4 : d / 4;
            const auto is_known = [&](int byte) { return byte / 4 == a / 4 || byte / 4 == other; };
            const auto nibble = [&](int byte) { return byte % 4 + (byte / 4 == a / 4 ? 0 : 4); };
            u32 word = __byte_perm(from.words[a / 4], from.words[other], nibble(a) | nibble(b) << 4 | nibble(c) << 8 | nibble(d) << 12);
            const bool together = !is_known(c) && d / 4 == c / 4;
            if (!is_known(c)) word = __byte_perm(word, from.words[c / 4], 0x410 + c % 4 * 0x100 + (together ? 4 + d % 4 : 3) * 0x1000);
            if (!is_known(d) && !together) word = __byte_perm(word, from.words[d / 4], 0x4210 + d % 4 * 0x1000);
            to.words[w] = word;
        }
    }
    return to;
}

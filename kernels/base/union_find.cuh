// Disjoint sets in shared or global memory, which any number of threads may join at once.
//
// The nodes may start as any forest. Node 0 is always a root, so has no entry. Roots are linked in a scrambled order,
// which keeps the trees shallow however long a chain of joins is.
#pragma once

#include "common.cuh"

struct UnionFind {
    u32* parents;

    // While no thread is joining.
    DEVICE u32 root(u32 node) const {
        for (u32 parent; node && (parent = parents[node]) != node;) node = parent;
        return node;
    }

    // Returns an ancestor of both, from which a later search is shorter.
    DEVICE u32 join(u32 a, u32 b) const {
        const auto parent_of = [&](u32 node) { return node ? *static_cast<volatile u32*>(parents + node) : 0; };
        const auto rank = [](u32 node) { return node * 0x9e3779b1; };
        while (a != b) {
            const u32 above_a = parent_of(a), above_b = parent_of(b);
            if (above_a != a || above_b != b) {
                a = above_a, b = above_b;
                continue;
            }
            const u32 upper = rank(a) < rank(b) ? a : b, lower = a ^ b ^ upper, found = atomicCAS(parents + lower, lower, upper);
            a = upper, b = found == lower ? upper : found;
        }
        return a;
    }
};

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

// The same in shared memory, where steps are cheap, for sets that must know their first node. That one is the root.
// A root's entry is any number that is not below the node's, so it can say something about the set.
// `IS_SKEWED` shuffles each 32 entries, so that lanes whose nodes are 32 apart use different banks.
template <bool IS_SKEWED = false>
struct OrderedUnionFind {
    u32* entries;

    DEVICE u32* place(u32 node) const { return entries + (IS_SKEWED ? node ^ (node / WARP % WARP) : node); }
    DEVICE u32 entry(u32 node) const { return *static_cast<volatile u32*>(place(node)); }

    // The node's own entry follows the search. So threads that search along one chain together halve it at each step.
    DEVICE u32 root(u32 node) const {
        u32 ancestor = entry(node);
        if (ancestor >= node) return node;
        for (u32 next; (next = entry(ancestor)) < ancestor; ancestor = next) atomicMin(place(node), next);
        return ancestor;
    }

    DEVICE void join(u32 a, u32 b) const {
        while ((a = root(a)) != (b = root(b))) {
            const u32 earlier = min(a, b), later = max(a, b), found = atomicMin(place(later), earlier);
            if (found >= later) return;
            a = earlier, b = found;
        }
    }
};

//! Disjoint sets on the CPU, whose roots are their first nodes. Twin of `OrderedUnionFind` in `union_find.cuh`.

/// A node's entry is an earlier node of its set. A root's is any number that is not below the node's own, so it can say
/// something about the set.
pub struct UnionFind<'a> {
    pub entries: &'a mut [u32],
    /// The node of the first entry. Threads can then work on parts of one array.
    pub first: u32,
}

impl UnionFind<'_> {
    #[inline(always)]
    pub fn entry(&mut self, node: u32) -> &mut u32 {
        &mut self.entries[node.wrapping_sub(self.first) as usize]
    }

    /// A root is its own.
    #[inline(always)]
    pub fn parent(&mut self, node: u32) -> u32 {
        node.min(*self.entry(node))
    }

    /// It halves the path.
    #[inline(always)]
    pub fn root(&mut self, mut node: u32) -> u32 {
        let mut parent = self.parent(node);
        loop {
            let grandparent = self.parent(parent);
            if grandparent == parent {
                return parent;
            }
            *self.entry(node) = grandparent;
            (node, parent) = (grandparent, self.parent(grandparent));
        }
    }

    /// Returns the node that has stopped being a root. It changes the entries of roots and ancestors only.
    #[inline(always)]
    pub fn join(&mut self, a: u32, b: u32) -> Option<u32> {
        let (a, b) = (self.parent(a), self.parent(b));
        if a == b {
            return None;
        }
        let (a, b) = (self.root(a), self.root(b));
        (a != b).then(|| {
            *self.entry(a.max(b)) = a.min(b);
            a.max(b)
        })
    }
}

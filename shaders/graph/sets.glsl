// Disjoint sets as trees in `parents`, where a root is its own parent. Any number of invocations
// may join and search them at once.
//
// Only an atomic turns a root into a child. All other accesses are plain, and may be stale. That is
// safe: every parent that a node has ever had is in its set and has a lower rank, so a stale parent is
// only a longer way up, and the atomic fails on a node that is no longer a root.

@inout parents

// No two nodes have the same rank. As ranks are scrambled, trees are shallow however the nodes are
// numbered: Jayanti and Tarjan, "A randomized concurrent algorithm for disjoint set union" (2016).
uint rank_of(uint node) {
    uint bits = node * 0x9E3779B1u;
    return (bits ^ (bits >> 15)) * 0x2C1B3C6Du;
}

// Returns the node's root, and shortens the path by pointing each node on it at its grandparent.
uint find_root(uint node) {
    uint parent = parents(node);
    while (parent != node) {
        uint grandparent = parents(parent);
        if (grandparent != parent) {
            parents(node) = grandparent;
        }
        node = parent;
        parent = grandparent;
    }
    return node;
}

// Joins two sets, and returns a node near the new root. It is quickest if `a` is near its own root.
uint join_sets(uint a, uint b) {
    while (a != b) {
        b = find_root(b);
        uint child = rank_of(a) > rank_of(b) ? a : b;
        a = a ^ b ^ child;
        uint parent = a != child ? atomicCompSwap(parents(child), child, a) : child;
        b = parent == child ? a : parent;
    }
    return a;
}

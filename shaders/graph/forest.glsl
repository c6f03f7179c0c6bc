// Disjoint sets as trees, where a root is its own parent. Any number of invocations may join and search them
// at once. Whoever includes this first defines parents(node), and yields_to(a, b): a strict order, in which
// the root `a` becomes a child of the root `b`.
//
// Only an atomic turns a root into a child. All other accesses are plain, and may be stale. That is safe:
// every parent that a node has ever had is in its set and above it, so a stale parent is only a longer way
// up, and the atomic fails on a node that is no longer a root.

// Gives a different result for each node. An order that follows it keeps trees shallow however the nodes are
// numbered: Jayanti and Tarjan, "A randomized concurrent algorithm for disjoint set union" (2016).
uint scramble(uint node) {
    uint bits = node * 0x9E3779B1u;
    return (bits ^ (bits >> 15)) * 0x2C1B3C6Du;
}

#ifdef MOVES_ONLY_THE_START

// Returns the node's root, and points the node at it. That takes the fewest writes.
uint find_root(uint node) {
    uint parent = parents(node), root = parent;
    for (uint below = node; root != below; root = parents(root)) {
        below = root;
    }
    if (parent != root) {
        parents(node) = root;
    }
    return root;
}

#else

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

#endif

// Joins two sets, and returns a node near the new root. `a` must be a root, or have been one.
uint join_sets(uint a, uint b) {
    while (a != b) {
        b = find_root(b);
        uint child = yields_to(a, b) ? a : b;
        a = a ^ b ^ child;
        uint parent = a != child ? atomicCompSwap(parents(child), child, a) : child;
        b = parent == child ? a : parent;
    }
    return a;
}

// The BVH traversal that every query shares. A query says which children of a node it wants. The cursor
// enters one, and keeps the other on a stack.
//
// Below the node where the stack fills up, the cursor visits children in the order given by the node's
// marks, and climbs back by the links to parents. Each function takes one step and has no loop, so
// invocations at different depths do not diverge.

#include "modules/bvh/rows.glsl"

#if defined(GP_TEST_FALLBACKS) && GP_TEST_FALLBACKS
#define gpm_impl_STACK 2u
#else
#define gpm_impl_STACK 32u
#endif

uint gpm_impl_stack[gpm_impl_STACK];
uint gpm_impl_stack_used = 0u; // entries held by an outer query while its accept hook runs

uint gpm_work_budget = 0xFFFFFFFFu;

#define gpm_impl_DONE 0x40000000u // in a link, in place of GP_BVH_LEAF: this subtree is finished

struct gpm_impl_cursor {
    uint link; // gpm_NONE at the end
    uint base;
    uint bottom; // where this cursor's part of the stack starts
    uint depth;
    uint top;   // the node where the stack was full, or gpm_NONE
    uint trail; // a bit for each level below `top`: whether both children were wanted
    uint octant;
};

// A cursor whose `bottom` is gpm_impl_STACK uses no stack, so any number of those can exist at once.
gpm_impl_cursor gpm_impl_open(bool has_work, uint base, uint bottom, uint octant) {
    return gpm_impl_cursor(has_work ? 0u : gpm_NONE, base, bottom, bottom, gpm_NONE, 0u, octant);
}

bool gpm_impl_at_node(gpm_impl_cursor c) {
    return c.link < gpm_impl_DONE;
}

bool gpm_impl_at_item(gpm_impl_cursor c) {
    return c.link >> 30u == GP_BVH_LEAF >> 30u;
}

// Returns the current item's row in the buffer, and marks the item as finished.
uint gpm_impl_take_item(inout gpm_impl_cursor c) {
    uint row = c.link - GP_BVH_LEAF;
    c.link = row | gpm_impl_DONE;
    return c.base + row;
}

bool gpm_impl_marks_second(gpm_impl_cursor c, uvec4 head) {
    return (head.z >> c.octant & 1u) != 0u;
}

// Enters a wanted child of the current node, the second before the first if `swap`.
void gpm_impl_descend(inout gpm_impl_cursor c, uvec4 head, bool first, bool second, bool swap) {
    uint one = first ? head.x : gpm_NONE;
    uint other = second ? head.y : gpm_NONE;
    uint child = min(one, other);
    bool both = max(one, other) != gpm_NONE;
    if (c.depth == gpm_impl_STACK) {
        if (child != gpm_NONE) {
            c.top = c.top == gpm_NONE ? c.link : c.top;
            c.trail <<= 1u;
        }
        if (both) {
            c.trail |= 1u;
            child = gpm_impl_marks_second(c, head) ? other : one;
        }
    } else if (both) {
        child = swap ? other : one;
        gpm_impl_stack[c.depth] = one ^ other ^ child;
        c.depth++;
    }
    c.link = child != gpm_NONE ? child : c.link | gpm_impl_DONE;
}

// Climbs one level, or moves to the sibling if that is still to be visited. Levels that were shifted out
// of the trail count as having such a sibling. That is safe, since each item's own test is exact.
void gpm_impl_climb(inout gpm_impl_cursor c) {
    uint parent = gpm_impl_row(c.base + c.link - gpm_impl_DONE).w;
    bool is_second = (parent & 1u) != 0u;
    parent &= ~1u;
    uvec4 head = gpm_impl_row(c.base + parent);
    if ((c.trail & 1u) != 0u && is_second == gpm_impl_marks_second(c, head) && parent != 0u) {
        c.link = is_second ? head.x : head.y;
    } else {
        c.link = parent | gpm_impl_DONE;
        c.trail = c.trail >> 1u | 0x80000000u;
        c.top = parent == c.top ? gpm_NONE : c.top;
    }
}

// If the cursor is done with its subtree, takes a step towards the next.
void gpm_impl_go_on(inout gpm_impl_cursor c) {
    if (c.link >> 30u != gpm_impl_DONE >> 30u) {
        return;
    }
    if (c.top != gpm_NONE) {
        gpm_impl_climb(c);
    } else if (c.depth == c.bottom) {
        c.link = gpm_NONE;
    } else {
        c.depth--;
        c.link = gpm_impl_stack[c.depth];
    }
}

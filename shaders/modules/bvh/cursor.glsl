// The BVH traversal that every query shares. A query says which children of a node it wants, and how far
// away each is. The cursor enters the nearest, and keeps the others on a stack.
//
// When the stack is full, the cursor forgets what is on it. It later comes back to that node, and from there
// to each node above it, and has the query judge them again to find the children after the one that it left.
// So the order is the same with any size of stack, provided that a query's distances never change. Each
// function takes one step and has no loop, so invocations at different depths do not diverge.

#include "modules/bvh/node.glsl"

#if defined(GP_TEST_FALLBACKS) && GP_TEST_FALLBACKS
#define gpm_impl_STACK 4u
#else
#define gpm_impl_STACK 32u
#endif

uint gpm_impl_stack[gpm_impl_STACK];
uint gpm_impl_stack_used = 0u; // entries held by outer queries while their hooks run

uint gpm_work_budget = 0xFFFFFFFFu;
uint gpm_mask = 0xFFFFFFFFu;

// Whether a query with a mask sees an instance, or anything below a node. A query's 0 stands for all bits.
bool gpm_impl_sees(uint mask, uint masks) {
    return ((mask != 0u ? mask : 0xFFFFFFFFu) & masks) != 0u;
}

// Whether a query with a mask may find the item at that row of the BVH's own tree.
bool gpm_impl_is_seen(uint mask, uint row) {
    bool instanced = gpm_impl_kind() == GP_BVH_INSTANCES;
    return gpm_impl_is_item(row) && (!instanced || gpm_impl_sees(mask, gpm_impl_mask_at(row)));
}

// Besides a link, a cursor can be at these. At gpm_NONE it needs gpm_impl_go_on.
#define gpm_impl_AGAIN 0x40000000u // plus a node's row, plus the number of the child that it comes back from
#define gpm_impl_END 0xFFFFFFFEu

struct gpm_impl_cursor {
    uint link;
    uint base;
    uint bottom; // where this cursor's part of the stack starts
    uint depth;
    uint last; // where it goes once that part is empty
};

// A cursor whose `bottom` is gpm_impl_STACK uses no stack, so any number of those can exist at once. One
// whose `bottom` is gpm_impl_stack_used starts above the entries of any outer query.
gpm_impl_cursor gpm_impl_open(bool has_work, uint bottom) {
    uint root = gpm_impl_header(GP_BVH_HEADER_ROOT);
    return gpm_impl_cursor(has_work ? root : gpm_impl_END, 0u, bottom, bottom, gpm_impl_END);
}

// A cursor in the mesh of the valid instance at that row.
gpm_impl_cursor gpm_impl_open_instance(bool has_work, uint row, uint bottom) {
    uint root = has_work ? gpm_impl_mesh_root(row) : gpm_impl_END;
    return gpm_impl_cursor(root, gpm_impl_mesh_base(row), bottom, bottom, gpm_impl_END);
}

#if defined(gpm_ACCEPT) || defined(gpm_ACCEPT_CLOSEST)

uint gpm_current_instance = 0u;

// These go around a call of a hook. The query may itself run in the other hook, whose state they keep.
uvec2 gpm_impl_before_hook(gpm_impl_cursor c, uint instance) {
    uvec2 outer = uvec2(gpm_impl_stack_used, gpm_current_instance);
    gpm_impl_stack_used = c.depth;
    gpm_current_instance = instance;
    return outer;
}

void gpm_impl_after_hook(uvec2 outer) {
    gpm_impl_stack_used = outer.x;
    gpm_current_instance = outer.y;
}

#endif

bool gpm_impl_at_node(gpm_impl_cursor c) {
    return c.link < GP_BVH_LEAF;
}

bool gpm_impl_at_item(gpm_impl_cursor c) {
    return int(c.link) < int(gpm_impl_END);
}

// Whether the cursor is at a node or an item for the first time, which counts against the work budget.
bool gpm_impl_at_work(gpm_impl_cursor c) {
    return c.link < gpm_impl_AGAIN || gpm_impl_at_item(c);
}

bool gpm_impl_affords(gpm_impl_cursor c, uint work) {
    return work > 0u || !gpm_impl_at_work(c);
}

uint gpm_impl_node_row(gpm_impl_cursor c) {
    return c.link & (gpm_impl_AGAIN - GP_BVH_NODE_ROWS);
}

gpm_impl_node gpm_impl_current_node(gpm_impl_cursor c) {
    return gpm_impl_node_at(c.base + gpm_impl_node_row(c));
}

// Returns the current item's row, and moves on to the rest of its leaf.
uint gpm_impl_take_item(inout gpm_impl_cursor c, uint kind) {
    uint row = c.base + gpm_impl_item_row(kind, GP_BVH_INDEX_OF(c.link));
    c.link = kind == GP_BVH_INSTANCES ? gpm_NONE : gpm_impl_row(row).w;
    return row;
}

// A rank orders a node's children: it is a distance, with the child's number in its lowest two bits.
const int gpm_impl_unwanted = 0x7FFFFFFF;

ivec4 gpm_impl_only(ivec4 ranks, bvec4 wanted) {
    return ivec4(wanted.x ? ranks.x : gpm_impl_unwanted, wanted.y ? ranks.y : gpm_impl_unwanted,
                 wanted.z ? ranks.z : gpm_impl_unwanted, wanted.w ? ranks.w : gpm_impl_unwanted);
}

// Orders two pairs by their first words. A child here is its rank and its link.
void gpm_impl_order(inout ivec2 first, inout ivec2 second) {
    bool swap = second.x < first.x;
    ivec2 nearer = swap ? second : first;
    second = swap ? first : second;
    first = nearer;
}

void gpm_impl_keep(inout gpm_impl_cursor c, ivec2 child) {
    if (child.x != gpm_impl_unwanted) {
        gpm_impl_stack[c.depth] = uint(child.y);
        c.depth++;
    }
}

// A kernel may confine the cursor to some children of one node, its top, and to their subtrees.
#ifndef gpm_impl_CONFINE
#define gpm_impl_CONFINE(c, links, wanted) (wanted)
#define gpm_impl_IS_AT_TOP(c) false
#endif

// Enters the nearest wanted child of the current node.
void gpm_impl_descend(inout gpm_impl_cursor c, vec4 distances, bvec4 wanted) {
    uint row = gpm_impl_node_row(c);
    ivec4 links = ivec4(gpm_impl_row(c.base + row));
    ivec4 all_ranks = floatBitsToInt(distances) & ~3 | ivec4(0, 1, 2, 3);
    ivec4 ranks = gpm_impl_only(all_ranks, gpm_impl_CONFINE(c, links, wanted));
    if (c.link >= gpm_impl_AGAIN) {
        ivec2 pair = (c.link & 2u) != 0u ? all_ranks.zw : all_ranks.xy;
        ranks = gpm_impl_only(ranks, greaterThan(all_ranks, ivec4((c.link & 1u) != 0u ? pair.y : pair.x)));
        uint parent = gpm_impl_row(c.base + row + 3u).w;
        bool is_root = parent >= (c.base != 0u ? GP_BVH_TOP : gpm_NONE) || gpm_impl_IS_AT_TOP(c);
        c.last = is_root ? gpm_impl_END : (parent & ~GP_BVH_TOP) + gpm_impl_AGAIN;
    }
    ivec2 first = ivec2(ranks.x, links.x);
    ivec2 second = ivec2(ranks.y, links.y);
    ivec2 third = ivec2(ranks.z, links.z);
    ivec2 fourth = ivec2(ranks.w, links.w);
    gpm_impl_order(first, second);
    gpm_impl_order(third, fourth);
    gpm_impl_order(first, third);
    gpm_impl_order(second, fourth);
    gpm_impl_order(second, third);
    c.link = first.x != gpm_impl_unwanted ? uint(first.y) : gpm_NONE;
    if (second.x == gpm_impl_unwanted) {
        return;
    }
    if (c.depth + 3u <= gpm_impl_STACK) {
        gpm_impl_keep(c, fourth);
        gpm_impl_keep(c, third);
        gpm_impl_keep(c, second);
    } else {
        c.depth = c.bottom;
        c.last = gpm_impl_AGAIN + row + uint(first.x & 3);
    }
}

// If the cursor is done with its subtree, takes it to the next.
void gpm_impl_go_on(inout gpm_impl_cursor c) {
    if (c.link != gpm_NONE) {
        return;
    }
    if (c.depth != c.bottom) {
        c.depth--;
        c.link = gpm_impl_stack[c.depth];
    } else {
        c.link = c.last;
    }
}

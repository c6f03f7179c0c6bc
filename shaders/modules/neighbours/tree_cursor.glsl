// The point tree's cursor. The tree is implicit: a subtree is an aligned run of 2^h leaves, cut
// short by the last leaf. Its node is named by the leaf at which its second child starts, and holds
// the boxes of both children. In place of a stack, bit h of one word says that the sibling of the
// current subtree's ancestor of 2^h leaves is still to be visited.

// A kernel may search only the first slots. They form a tree too, though its boxes may be too large.
#ifndef gpm_impl_SEARCHED_SLOTS
#define gpm_impl_SEARCHED_SLOTS gpm_point_count()
#endif

// A hook, called for each subtree entered. If it returns true, only the subtree's first point is taken.
#ifndef gpm_impl_ONE_WILL_DO
#define gpm_impl_ONE_WILL_DO(search, first, size) false
#endif

// Only a tree over a periodic grid's points wraps. One search finds each point at its nearest image.
#if GP_WRAPS
#define gpm_impl_delta(search, point) gpm_impl_nearest_delta((point) - search.position)
#endif

struct gpm_impl_cursor {
    uint first; // the subtree to enter, in leaves
    uint size;  // 0 once it is dealt with
    uint pending;
    uint sibling_key; // of the box that the lowest pending bit stands for; 0 if unknown
};

uint gpm_impl_leaf_shift() {
    return gpm_impl_header(GP_HEADER_LEAF_SHIFT);
}

gpm_impl_cursor gpm_impl_start(vec3 position) {
    return gpm_impl_cursor(0u, 0x80000000u, 0u, 0u);
}

uint gpm_impl_box_key(vec3 position, vec3 low, vec3 high) {
#if GP_WRAPS
    return gpm_impl_key(gpm_impl_nearest_gap(position, low, high));
#else
    return gpm_impl_key(position - clamp(position, low, high));
#endif
}

// The keys of a node's two boxes.
uvec2 gpm_impl_child_keys(vec3 position, uint node) {
    uint at = gpm_impl_table() + 3u * node;
    vec4 a = uintBitsToFloat(gpm_impl_row(at));
    vec4 b = uintBitsToFloat(gpm_impl_row(at + 1u));
    vec4 c = uintBitsToFloat(gpm_impl_row(at + 2u));
    return uvec2(gpm_impl_box_key(position, a.xyz, vec3(a.w, b.xy)),
                 gpm_impl_box_key(position, vec3(b.zw, c.x), c.yzw));
}

// Enters the nearer child, if it is within the bound, and marks the other if that is too.
void gpm_impl_descend(gpm_impl_search search, inout gpm_impl_cursor cursor, uint leaves) {
    uint child_size = 1u << gp_highest_bit(leaves - 1u);
    uvec2 keys = gpm_impl_child_keys(search.position, cursor.first + child_size);
    uint farther = max(keys.x, keys.y);
    if (farther < search.bound) {
        cursor.pending |= child_size;
        cursor.sibling_key = farther;
    }
    cursor.first += keys.y < keys.x ? child_size : 0u;
    cursor.size = min(keys.x, keys.y) < search.bound ? child_size : 0u;
}

void gpm_impl_backtrack(inout gpm_impl_cursor cursor) {
    cursor.size = cursor.pending & (0u - cursor.pending);
    cursor.pending ^= cursor.size;
    cursor.first = (cursor.first ^ cursor.size) & (0u - cursor.size);
    cursor.sibling_key = 0u;
}

// The tree ignores the order asked for: the nearer child always comes first.
#define gpm_impl_NEAREST_FIRST 0
#define gpm_impl_NEAR_FIRST 0
#define gpm_impl_ANY_ORDER 0

bool gpm_impl_next_range(inout gpm_impl_search search, inout gpm_impl_cursor cursor, int order) {
    uint shift = gpm_impl_leaf_shift();
    uint leaf_count = ((gpm_impl_SEARCHED_SLOTS - 1u) >> shift) + 1u;
    search.slot = search.end;
    while (gpm_impl_keep_looking(search)) {
        if (cursor.size == 0u) {
            if (cursor.sibling_key >= search.bound) {
                cursor.pending &= cursor.pending - 1u;
            }
            search.ended = cursor.pending == 0u;
            if (search.ended) {
                break;
            }
            gpm_impl_backtrack(cursor);
        }
        uint leaves = min(cursor.size, leaf_count - cursor.first);
        if (gpm_impl_ONE_WILL_DO(search, cursor.first, cursor.size)) {
            gpm_impl_take(search, cursor.first << shift, (cursor.first << shift) + 1u);
            cursor.size = 0u;
        } else if (leaves == 1u) {
            uint end = min((cursor.first + 1u) << shift, gpm_impl_SEARCHED_SLOTS);
            gpm_impl_take(search, cursor.first << shift, end);
            cursor.size = 0u;
        } else {
            gpm_impl_descend(search, cursor, leaves);
        }
    }
    return search.slot < search.end;
}

#define gpm_impl_is_mixed(cursor) false

bool gpm_impl_belongs(gpm_impl_search search, gpm_impl_cursor cursor, vec3 point) {
    return true;
}

// The slot of some point near the position, by which the library orders queries.
uint gpm_impl_locate(vec3 position) {
    gpm_impl_search search = gpm_impl_begin(position, gpm_UNLIMITED);
    gpm_impl_cursor cursor = gpm_impl_start(position);
    return gpm_impl_next_range(search, cursor, gpm_impl_NEAREST_FIRST) ? search.slot : 0u;
}

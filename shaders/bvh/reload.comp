// A refit's first pass: copies the items again, and keeps the words that the build gave them.
#include "bvh/inputs.glsl"

@inout wide tree
@param count given_count // the items that the host gives now; the pass covers those in the buffer

// The copies of meshes were placed around a build that was dropped, so they may lie on the older one's nodes.
void empty_the_tree() {
    tree_header(GP_BVH_HEADER_ROOT) = GP_BVH_NONE;
    tree_header(GP_BVH_HEADER_COUNT) = 0u;
    tree_header(GP_BVH_HEADER_NODE_COUNT) = 0u;
    for (int i = 0; i < 6; i++) {
        tree_header(GP_BVH_HEADER_BOUNDS + i) = floatBitsToUint(i < 3 ? gpm_UNLIMITED : -gpm_UNLIMITED);
    }
}

void main() {
    uint item = gp_item();
    bool as_built = IS_AS_BUILT;
    uint held = tree_header(GP_BVH_HEADER_COUNT);
    uint given = given_count();
    if (item == 0u && HAS_TAG && (given != held || (!as_built && held != 0u))) {
        gp_raise(GP_FAULT_COUNT_CHANGED);
    }
    if (item == 0u && !as_built && uint(KIND) == GP_BVH_INSTANCES) {
        empty_the_tree();
    }
    if (as_built && item < held) {
        uint row = item_row(item);
        uint levels = uint(KIND) == GP_BVH_TRIANGLES ? tree_word(row + 2u, 3u) : 0u;
        load_item(item, item < given, uvec2(tree_word(row, 3u), levels));
    }
}

// A refit's first pass: copies the items again, and keeps the words that the build gave them.
#include "bvh/inputs.glsl"

@inout wide tree
@param count given_count // the items that the host gives now; the pass covers those of the build

void main() {
    uint item = gp_item();
    uint built = IS_AS_BUILT ? tree_header(GP_BVH_HEADER_COUNT) : 0u;
    uint given = given_count();
    if (item == 0u && HAS_TAG && given != built) {
        gp_raise(GP_FAULT_COUNT_CHANGED);
    }
    // The copies of meshes were placed around the build that was dropped, so they may lie on the older one.
    if (item == 0u && uint(KIND) == GP_BVH_INSTANCES && !IS_AS_BUILT) {
        tree_header(GP_BVH_HEADER_ROOT) = GP_BVH_NONE;
        tree_header(GP_BVH_HEADER_COUNT) = 0u;
    }
    if (item < built) {
        uint row = item_row(item);
        uint levels = uint(KIND) == GP_BVH_TRIANGLES ? tree_word(row + 2u, 3u) : 0u;
        load_item(item, item < given, uvec2(tree_word(row, 3u), levels));
    }
}

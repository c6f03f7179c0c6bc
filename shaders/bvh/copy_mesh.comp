// Copies a BVH of triangles into a BVH of instances, and enters its meshes in the table there.
#include "geometry/tag.h"
#include "modules/bvh/layout.h"

@in wide mesh
@out wide tree
@param uint mesh_rows              // 0 for an empty place in the list
@param uint first_row, copied_rows // where the copy starts in `tree`; no rows if it is there already
@param uint entry_row, entries

#define mesh_header(word) mesh_word(0u, word)

// The rows that the BVH uses, or 0 if it holds no mesh. If the GPU dropped its last build, or it lost its
// memory, then it is not as the CPU expects.
uint used_rows() {
    if (mesh_rows == 0u || mesh_header(GP_BVH_HEADER_TAG) != uint(GP_TAG_OF(GPUPRIM_MODULE_BVH)) ||
        mesh_header(GP_BVH_HEADER_KIND) != GP_BVH_TRIANGLES) {
        return 0u;
    }
    uint rows = mesh_header(GP_BVH_HEADER_NODES) + GP_BVH_NODE_ROWS * mesh_header(GP_BVH_HEADER_NODE_COUNT);
    return rows <= mesh_rows ? rows : 0u;
}

void write_entry(uint entry, bool holds_meshes) {
    uvec4 first = uvec4(0u);
    uvec4 second = uvec4(0u);
    uint segments = holds_meshes ? mesh_header(GP_BVH_HEADER_SEGMENTS) : 0u;
    if (entry < segments) {
        uint row = GP_BVH_SEGMENT_ROW(mesh_header(GP_BVH_HEADER_NODES), segments, entry);
        first = uvec4(mesh_quad(row).xyz, first_row);
        second = mesh_quad(row + 1u);
    } else if (entry == 0u && holds_meshes) {
        uvec4 start = mesh_quad(uint(GP_BVH_HEADER_BOUNDS / 4));
        first = uvec4(start.xyz, first_row);
        second = uvec4(start.w, mesh_quad(uint(GP_BVH_HEADER_BOUNDS / 4 + 1)).xy,
                       mesh_header(GP_BVH_HEADER_ROOT));
    }
    tree_set_quad(entry_row + 2u * entry, first);
    tree_set_quad(entry_row + 2u * entry + 1u, second);
}

void main() {
    uint rows = used_rows();
    if (gp_item() < min(rows, copied_rows)) {
        tree_set_quad(first_row + gp_item(), mesh_quad(gp_item()));
    }
    if (gp_item() < entries) {
        write_entry(gp_item(), rows != 0u);
    }
    if (gp_item() == 0u) {
        gp_sign_receipt();
    }
}

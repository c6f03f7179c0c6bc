// What the CPU knows of the build that is in the kernel's block `tree`: see modules/bvh/layout.h.
#include "geometry/tag.h"
#include "modules/bvh/layout.h"

@param uint item_kind, item_shift, node_row, segment_count // as in the header
@param uint most_nodes

#define tree_header(word) tree_word(0u, word)

// False if the buffer lost its memory, which core/check_tag.comp reports.
#define HAS_TAG (tree_header(GP_BVH_HEADER_TAG) == uint(GP_TAG_OF(GPUPRIM_MODULE_BVH)))

// With its tag, a tree can differ from what the CPU expects only if the GPU dropped a build: under
// conditional rendering, or for its bad segments.
#define IS_AS_BUILT                                                                                \
    all(bvec3(HAS_TAG, tree_header(GP_BVH_HEADER_NODE_COUNT) <= most_nodes,                        \
              uvec4(tree_header(GP_BVH_HEADER_KIND), tree_header(GP_BVH_HEADER_SHIFT),             \
                    tree_header(GP_BVH_HEADER_NODES), tree_header(GP_BVH_HEADER_SEGMENTS)) ==      \
                  uvec4(item_kind, item_shift, node_row, segment_count)))

#define SEGMENT_ROW(segment) GP_BVH_SEGMENT_ROW(node_row, segment_count, segment)

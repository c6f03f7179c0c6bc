// What the CPU knows of the build that is in the kernel's block `tree`.
#include "geometry/tag.h"
#include "modules/bvh/layout.h"

@param uint node_row   // the row at which the nodes start
@param uint most_nodes // how many there can be

// False if the buffer lost its memory, which core/check_tag.comp reports.
#define HAS_TAG (tree_word(0u, GP_BVH_HEADER_TAG) == uint(GP_TAG_OF(GPUPRIM_MODULE_BVH)))

// With its tag, a tree can differ from what the CPU expects only if conditional rendering dropped a build.
#define IS_AS_BUILT                                                                                \
    (HAS_TAG && tree_word(0u, GP_BVH_HEADER_KIND) == uint(KIND) &&                                 \
     tree_word(0u, GP_BVH_HEADER_NODES) == node_row &&                                             \
     tree_word(0u, GP_BVH_HEADER_NODE_COUNT) <= most_nodes)

// Finds the section of each cluster on the curve, and where on the curve each section has its first triangle.
// Sorted by that, the sections are each in one run, and near their neighbours in space.
#include "bvh/sections.glsl"
#include "modules/bvh/layout.h"

@in order
@in clusters      // only after cuts; otherwise cluster i is triangle i
@out out_sections // for each place on the curve
@out out_ranks    // for each section that has a triangle

void main() {
    uint place = gp_item();
    if (place >= gp_count()) {
        return;
    }
    uint link = HAS_clusters != 0 ? clusters_word(2u * order(place) + 1u, 2u) : order(place);
    uint section = section_of(GP_BVH_INDEX_OF(link));
    out_sections(place) = section;
    if ((link & ~GP_BVH_LEAF) == start_of(section)) {
        out_ranks(section) = place;
    }
}

// Where the query is shared, confines the cursor to this invocation's part of the BVH. All parts start at the
// root, and at each node the wanted children divide them, until this part is alone.
#include "geometry/heavy.glsl"

#define gpm_impl_TAG GP_TAG_OF(GPUPRIM_MODULE_BVH)
#include "modules/bvh/node.glsl"

#if SHARED

uint parts_here, own_among_them; // the parts that have come as far as this one
uint top_row;                    // the last node that divided them
bvec4 own_children;              // of that node

#define begin_part() parts_here = part_count, own_among_them = own_part, top_row = GP_NONE

// Roughly how many leaves are at or below a link: see modules/bvh/layout.h. An instance is one leaf.
uint size_below(uint base, uint link) {
    if (link >= GP_BVH_LEAF) {
        return 1u;
    }
    uint size = gpm_impl_row(base + link + 1u).w >> 24u;
    return (2u + (size & 1u)) << size / 2u >> 1u;
}

// Gives each wanted child one part, and the rest by size. With too few parts, each takes whole children.
void divide_parts(uint base, uvec4 links, bvec4 wanted, bool enters_items) {
    uint children = 0u;
    vec4 ends;
    float total = 0.0;
    for (int i = 0; i < 4; i++) {
        children += uint(wanted[i]);
        total += wanted[i] ? float(size_below(base, links[i])) : 0.0;
        ends[i] = total;
    }
    uint parts = parts_here, own = own_among_them;
    uint first = 0u, seen = 0u;
    parts_here = 1u;
    for (int i = 0; i < 4; i++) {
        seen += uint(wanted[i]);
        uint end = seen + uint(float(parts - children) * min(ends[i] / max(total, 1.0), 1.0));
        bool divides = links[i] < GP_BVH_LEAF || enters_items;
        bool is_own = parts < children ? own == (seen - 1u) * parts / children
                                       : own == first || (divides && own > first && own < end);
        own_children[i] = wanted[i] && is_own;
        if (own_children[i] && parts > children && divides) {
            parts_here = end - first;
            own_among_them = own - first;
        }
        first = wanted[i] ? end : first;
    }
}

bvec4 confine(uint base, uint row, uvec4 links, bvec4 wanted) {
    if (parts_here > 1u) {
        divide_parts(base, links, wanted, ENTERS_INSTANCES && base == 0u);
        top_row = base + row;
    }
    return base + row == top_row ? bvec4(uvec4(wanted) & uvec4(own_children)) : wanted;
}

#define gpm_impl_CONFINE(c, links, wanted) confine(c.base, gpm_impl_node_row(c), uvec4(links), wanted)
#define gpm_impl_IS_AT_TOP(c) (c.base + gpm_impl_node_row(c) == top_row)

#else

#define begin_part()

#endif

#include "bvh/query.glsl"

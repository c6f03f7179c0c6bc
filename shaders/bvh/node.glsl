// What a build and a refit share: boxes in shared memory, and their layout in a node.

#include "modules/bvh/boxes.glsl"

// A box for each invocation of the work group.
shared vec4 box_starts[THREADS];
shared vec2 box_ends[THREADS];

void put_box(uint place, gpm_impl_box box) {
    box_starts[place] = vec4(box.low, box.high.x);
    box_ends[place] = box.high.yz;
}

gpm_impl_box box_at(uint place) {
    vec4 start = box_starts[place];
    return gpm_impl_box(start.xyz, vec3(start.w, box_ends[place]));
}

// Stores the boxes of a node's two children.
void store_boxes(uint row, gpm_impl_box first, gpm_impl_box second) {
    tree_set_quad(row + 1u, floatBitsToUint(vec4(first.low, first.high.x)));
    tree_set_quad(row + 2u, floatBitsToUint(vec4(first.high.yz, second.low.xy)));
    tree_set_quad(row + 3u, floatBitsToUint(vec4(second.low.z, second.high)));
}

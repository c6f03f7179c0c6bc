// The boxes of a triangle's pieces: see modules/bvh/layout.h.
#include "modules/bvh/boxes.glsl"
#include "modules/bvh/pieces.glsl"

// The padded box of a piece. Together, a triangle's pieces span exactly its own padded box.
gpm_impl_box piece_box(mat3 corners, uint levels, uint piece) {
    vec3 own = vec3(gpm_impl_corner_levels(levels));
    vec2 range = 32.0 * float(piece) + vec2(-0.125, 32.125); // a hit's weights are rounded
    gpm_impl_box box = gpm_impl_EMPTY;
    for (int from = 0; from < 3; from++) {
        int to = (from + 1) % 3;
        float rise = own[to] - own[from];
        if (min(own[from], own[to]) <= range.y && max(own[from], own[to]) >= range.x) {
            precise vec2 ends = rise != 0.0 ? clamp((range - own[from]) / rise, 0.0, 1.0) : vec2(0.0, 1.0);
            precise vec3 one = corners[from] + ends.x * (corners[to] - corners[from]);
            precise vec3 other = corners[from] + ends.y * (corners[to] - corners[from]);
            box = gpm_impl_join(box, gpm_impl_box(min(one, other), max(one, other)));
        }
    }
    // A test's error follows the whole triangle's size, and the ends above are rounded too.
    gpm_impl_box exact = gpm_impl_box_around(corners);
    gpm_impl_box whole = gpm_impl_padded(exact);
    precise vec3 pad = 2.0 * (whole.high - exact.high) + 2.0 * (exact.low - whole.low);
    return gpm_impl_box(max(box.low - pad, whole.low), min(box.high + pad, whole.high));
}

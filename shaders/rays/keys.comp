// Writes a sort key from where each ray starts, so that neighbouring lanes will read the same nodes.
#include "geometry/morton.glsl"
#include "geometry/order_keys.glsl"
#include "rays/start.glsl"

@in wide cube // from survey.comp

void main() {
    uint ray = gp_item();
    if (ray < gp_count()) {
        vec4 bulk = uintBitsToFloat(cube_quad(0u));
        vec3 from_centre = (path_of(ray).xyz - bulk.xyz) / bulk.w;
        write_order_key(ray, ray, morton_in_cube(from_centre * 0.5 + 0.5, place_bits));
    }
}

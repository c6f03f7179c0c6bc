// One work group finds the cube around the middle of the items, which curve_keys.comp divides.
#define SAMPLES THREADS
#include "geometry/bulk.glsl"
#include "geometry/places.glsl"

@out wide out_cube
@param count item_count

void main() {
    if (item_count() > 0u) {
        vec4 cube = cube_around(find_middle(item_count()));
        if (GP_THREAD == 0u) {
            out_cube_set_quad(0u, floatBitsToUint(cube));
        }
    }
}

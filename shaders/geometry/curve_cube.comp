// One work group finds a cube around most of the items. curve_keys.comp divides it into cells.
#define SAMPLES THREADS
#include "geometry/bulk.glsl"
#include "geometry/places.glsl"

@out wide out_cube // its centre, and half its width
@param count item_count

void main() {
    if (item_count() > 0u) {
        mat2x3 halved;
        find_middle(item_count(), halved);
        vec4 cube = cube_around(halved);
        if (GP_THREAD == 0u) {
            out_cube_set_quad(0u, floatBitsToUint(cube));
        }
    }
}

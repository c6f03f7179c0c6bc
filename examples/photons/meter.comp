// Sets the exposure gain from the surfaces in the picture, as one work group. Under a sun the
// lights' power is no guide, since an arcade may get a hundredth of the light that its roof does.
#include "common.glsl"

layout(local_size_x = 64) in;

const uint SPOTS = 64u;         // SPOTS by SPOTS pixels are measured, one row per invocation
const float MIDDLE_GREY = 0.3;

layout(std430, binding = 2) writeonly buffer Gain { float gain; };
layout(std430, binding = 5) readonly buffer Sights { Sight sights[]; };
layout(std430, binding = 6) readonly buffer Image { vec4 image[]; };

// Returns the sum of the square roots of a row's brightnesses, and how many were summed. Square
// roots keep one sunny patch from deciding the exposure.
vec2 measure_row(uint row) {
    vec2 sum = vec2(0.0);
    for (uint column = 0u; column < SPOTS; column++) {
        uvec2 spot = (2u * uvec2(column, row) + 1u) * uvec2(params.width, params.height) / (2u * SPOTS);
        uint pixel = spot.y * params.width + spot.x;
        if (sights[pixel].weight != vec3(0.0)) {
            sum += vec2(sqrt(dot(image[pixel].rgb, vec3(1.0 / 3.0)) / image[pixel].w), 1.0);
        }
    }
    return sum;
}

void main() {
    vec2 sum = group_sum(measure_row(gpuprim_item()));
    if (gpuprim_item() == 0u && sum.x > 0.0) {
        gain = MIDDLE_GREY * (sum.y / sum.x) * (sum.y / sum.x);
    }
}

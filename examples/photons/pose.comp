// Each instance's transform at one time.
#include "instance.glsl"

layout(local_size_x = 64) in;

layout(std430, binding = 0) readonly buffer Instances { Instance instances[]; };
layout(std430, binding = 1) writeonly buffer Transforms { mat4 transforms[]; };

GPUPRIM_PARAMS { float time; } params;

const float TURN = 6.28318531;
const float WAVES_PER_LAP = 3.0;

// Rodrigues' formula.
mat3 rotation(vec3 axis, float angle) {
    mat3 crossing = mat3(0.0, axis.z, -axis.y, -axis.z, 0.0, axis.x, axis.y, -axis.x, 0.0);
    return mat3(1.0) + sin(angle) * crossing + (1.0 - cos(angle)) * crossing * crossing;
}

void main() {
    uint i = gpuprim_item();
    if (i >= gpuprim_item_count()) {
        return;
    }
    Instance it = instances[i];
    float lap = TURN * fract(it.phase + it.laps * params.time);
    vec3 place = it.centre + vec3(it.radius * cos(lap), it.wave * sin(WAVES_PER_LAP * lap),
                                  -it.radius * sin(lap));
    mat4 motion = mat4(rotation(it.axis, TURN * fract(it.phase + it.spins * params.time)));
    motion[3].xyz = place;
    transforms[i] = motion * it.placement;
}

// Must match `uniforms` in picture.c. In the pass that draws the shadows, the eye is the sun.
layout(std140, binding = 0) uniform Uniforms {
    mat4 view;
    mat4 projection;
    mat4 world_to_shadow;
    vec3 to_sun;
    float viewport_height;
    vec3 eye;
    float dish_radius;
    uint grains_per_band;
};

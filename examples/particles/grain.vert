#include "grain.glsl"
#include "uniforms.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in uint serial;
layout(location = 2) in uint contact_count;

flat out vec4 sphere; // centre and radius
flat out vec3 albedo;
flat out float open;
flat out float pixels;

// The spout changes colour now and then, so the pile shows its history.
vec3 sand_colour() {
    const vec3 bands[4] = vec3[](vec3(0.86, 0.55, 0.2), vec3(0.72, 0.2, 0.07), vec3(0.88, 0.72, 0.45),
                                 vec3(0.85, 0.38, 0.08));
    uint band = (serial + uint(0.3 * scatter(~serial) * float(grains_per_band))) / grains_per_band;
    return bands[band % 4u] * (0.7 + 0.4 * scatter(3u * serial));
}

void main() {
    sphere = vec4(position, grain_radius(serial));
    albedo = sand_colour();
    open = 1.0 - 0.07 * float(contact_count);

    vec4 centre = view * vec4(position, 1.0);
    gl_Position = projection * centre;
    pixels = max(sphere.w * projection[1].y * viewport_height / gl_Position.w, 1.0);
    gl_PointSize = pixels + 1.0; // with room for the soft edge

    // For the depth test against the solids, the sprite is placed near the front of its sphere.
    vec4 front = projection * (centre + vec4(0.0, 0.0, 0.6 * sphere.w, 0.0));
    gl_Position.z = front.z / front.w * gl_Position.w;
}

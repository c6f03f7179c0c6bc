// Draws a sphere with a soft outline. The outline is blended, so grains are drawn farthest first.
#include "light.glsl"

flat in vec4 sphere;
flat in vec3 albedo;
flat in float open;
flat in float pixels;

out vec4 pixel;

void main() {
    vec2 p = vec2(2.0, -2.0) * (gl_PointCoord - 0.5) * (pixels + 1.0) / pixels;
    float coverage = clamp(0.5 * pixels * (1.0 - length(p)) + 0.5, 0.0, 1.0);
    vec3 normal = normalize(vec3(p, sqrt(max(1.0 - dot(p, p), 0.01)))) * mat3(view);
    vec3 position = sphere.xyz + sphere.w * normal;
    float sun = sunlight(position + (0.6 + 0.008 * dish_radius) * to_sun);
    pixel = vec4(shade(position, normal, albedo, 0.12, sun, open), coverage);
}

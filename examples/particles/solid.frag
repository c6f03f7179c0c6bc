#include "light.glsl"

layout(location = 0) uniform vec3 albedo;

in vec3 position;
in vec3 normal;

out vec4 pixel;

void main() {
    // A file's faces may be wound either way.
    vec3 n = normal / max(length(normal), 1e-6);
    vec3 facet = cross(dFdx(position), dFdy(position));
    n *= dot(n, facet) < 0.0 ? -1.0 : 1.0;
    float sun = sunlight(position + 0.012 * dish_radius * n);
    pixel = vec4(shade(position, n, albedo, 0.7, sun, 1.0), 1.0);
}

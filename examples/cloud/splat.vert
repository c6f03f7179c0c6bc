layout(location = 0) uniform mat4 view;
layout(location = 1) uniform mat4 projection;
layout(location = 2) uniform float viewport_height;

layout(location = 0) in vec4 position_radius;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 albedo;

flat out vec3 colour;
flat out vec2 slope; // how the disc's depth changes across the sprite

const float MIN_PIXELS = 2.0;

void main() {
    vec4 position = view * vec4(position_radius.xyz, 1.0);
    gl_Position = projection * position;
    gl_PointSize =
        max(position_radius.w * projection[1].y * viewport_height / gl_Position.w, MIN_PIXELS);

    // A fitted plane has no front, so take the side that the eye sees.
    vec3 to_eye = normalize(-position.xyz);
    vec3 n = mat3(view) * normal;
    n *= dot(n, to_eye) < 0.0 ? -1.0 : 1.0;
    float facing = dot(n, to_eye);
    slope = (n - facing * to_eye).xy / max(facing, 0.4);

    vec3 to_light = normalize(vec3(-0.55, 0.65, 0.5));
    float sky = 0.5 + 0.5 * dot(n, view[1].xyz);
    vec3 light = vec3(0.9, 0.85, 0.75) * max(dot(n, to_light), 0.0) +
                 mix(vec3(0.07, 0.06, 0.06), vec3(0.13, 0.16, 0.22), sky) + 0.16 * facing;
    float gloss = 0.18 * pow(max(dot(n, normalize(to_light + to_eye)), 0.0), 40.0);
    colour = pow(pow(albedo.rgb, vec3(2.2)) * light + gloss, vec3(1.0 / 2.2));
}

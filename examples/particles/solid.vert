#include "uniforms.glsl"

layout(location = 0) in vec3 vertex_position;
layout(location = 1) in vec3 vertex_normal;

out vec3 position;
out vec3 normal;

void main() {
    position = vertex_position;
    normal = vertex_normal;
    gl_Position = projection * view * vec4(position, 1.0);
}

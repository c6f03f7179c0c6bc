// A dark studio wall, for fullscreen.vert.

in vec2 uv;
out vec4 pixel;

void main() {
    float glow = smoothstep(0.9, 0.0, distance(uv, vec2(0.5, 0.6)));
    pixel = vec4(mix(vec3(0.045, 0.05, 0.07), vec3(0.15, 0.17, 0.22), glow), 1.0);
}

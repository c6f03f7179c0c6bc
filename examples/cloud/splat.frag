flat in vec3 colour;
flat in vec2 slope;

out vec4 pixel;

void main() {
    vec2 p = vec2(2.0, -2.0) * (gl_PointCoord - 0.5);
    float from_centre = length(vec3(p, dot(p, slope)));
    pixel = vec4(colour, 1.0 - smoothstep(0.6, 1.0, from_centre));
}

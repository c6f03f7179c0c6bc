// Turns the summed radiance into the picture.

layout(std430, binding = 0) readonly buffer Image { vec4 image[]; };
layout(std430, binding = 1) readonly buffer Gain { float gain; };
layout(location = 0) uniform uint width;
layout(location = 1) uniform float exposure;

out vec4 colour;

void main() {
    vec4 sum = image[uint(gl_FragCoord.y) * width + uint(gl_FragCoord.x)];
    vec3 brightness = 1.0 - exp(-exposure * gain * sum.rgb / sum.w);
    colour = vec4(pow(brightness, vec3(1.0 / 2.2)), 1.0);
}

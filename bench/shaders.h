/* The benchmark's own GLSL files, embedded by the build. */
#ifndef GPUPRIM_BENCH_SHADERS_H
#define GPUPRIM_BENCH_SHADERS_H

typedef struct bench_shader {
    const char *path;
    const char *text;
} bench_shader;

extern const bench_shader bench_shaders[];

#endif

/* The benchmark's own GLSL files, embedded by the build. */
#ifndef GPUPRIM_BENCH_SHADERS_H
#define GPUPRIM_BENCH_SHADERS_H

typedef struct bench_shader {
    const char *path;
    const char *text;
} bench_shader;

/* In the order of CMakeLists.txt. */
enum {
    BENCH_COPY,
    BENCH_CLOSEST_HIT,
    BENCH_HOOKED_HITS,
    BENCH_WORK_GROUP
};

extern const bench_shader bench_shaders[];

#endif

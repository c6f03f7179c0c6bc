/* What the operations on meshes share with those on instances. */
#ifndef GPUPRIM_TESTS_SOAK_SCENES_H
#define GPUPRIM_TESTS_SOAK_SCENES_H

#include "soak.h"

enum {
    HIT_WORDS = sizeof(gpuprim_hit) / 4
};

/* A build's output is its bounds. The queries that follow judge the rest. */
void build_bvh(soak *s, gpuprim_bvh **bvh, gpuprim_bvh_build_desc desc);
bool are_bounds_of(const box *exact, const box *bounds);

/* Frames of one input must give the same trees, since those decide the order of overlaps. */
static inline bool is_thorough(const input *in) {
    return in->number == 1;
}

gpuprim_view probes_of(soak *s, const input *in);

/* A trace of the first `count` rays, with no structure and no output yet. */
gpuprim_trace_desc rays_of(soak *s, const input *in, uint32_t count);

#endif

/* What one frame works on, in host memory. */
#ifndef GPUPRIM_TESTS_SOAK_INPUTS_H
#define GPUPRIM_TESTS_SOAK_INPUTS_H

#include "divisions.h"
#include "graphs.h"
#include "scene_reference.h"
#include "sweep.h"

enum {
    QUERY_MASK = 5
};

/* Instances of each pipe, of an empty mesh and of the twisted ring, in that order of indices. */
typedef struct instanced {
    scene *meshes, *holed_meshes; /* the second lack their odd triangles */
    transform *transforms;
    float *columns; /* the same transforms, each as a mat4 */
    uint32_t *mesh_indices, *masks;
    scene all;
    scene seen, holed; /* only those that QUERY_MASK sees */
} instanced;

typedef struct input {
    uint32_t number;

    uint32_t items;        /* in each of these */
    uint32_t *words;       /* any */
    uint32_t *small;       /* 0, 1 or 2, which serve as flags, counts and keys of runs */
    uint32_t *sorted;      /* `words` in ascending order */
    uint32_t *permutation; /* the stable one that sorts them */
    division segments;

    cloud points, queries; /* in the unit cube */
    sweep neighbours;
    float radius; /* it holds about 2.5 points, so clusters come in many sizes */

    mesh ring, twisted; /* a closed mesh, and the same after a move */
    scene ring_scene, twisted_scene;
    mesh pipes; /* long and diagonal, each a segment */
    scene pipe_scene;
    uint32_t pipe_count, *pipe_offsets;
    instanced instances;
    uint32_t probe_count;
    point *probes;       /* in the ring's box */
    box *boxes;          /* small ones, around the probes */
    float *padded_boxes; /* the same, each as two vec4 */
    float margin;        /* for overlaps among them */
    uint32_t ray_count;
    gpuprim_ray *rays;

    graph graph;
    uint32_t depth; /* of a search from vertex 0 */
} input;

/* Every size follows from `items`, and grows a little with `number`. */
void input_make(input *in, uint32_t number, uint32_t items, rng *random);
void input_free(input *in);

#endif

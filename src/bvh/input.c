/* Checks what a BVH is built from. */
#include "bvh/build.h"

#include "array/steps.h"

typedef unsigned long long wide;

enum {
    CORNER_SIZE = 3 * sizeof(float)
};

static uint32_t check_kind(gp_call *call, const gpuprim_bvh_build_desc *desc) {
    bool triangles = desc->vertices.buffer || desc->indices.buffer;
    bool boxes = desc->boxes.buffer != 0;
    bool instances =
        desc->meshes || desc->mesh_count || desc->transforms.buffer || desc->mesh_indices.buffer;
    if (triangles + boxes + instances > 1) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "%s and %s are both set; a BVH holds one kind of items",
                triangles ? "vertices or indices" : "boxes",
                instances ? "meshes or transforms" : "boxes");
    } else if (!triangles && !boxes && !instances && desc->count.max != 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING,
                "there are no vertices, boxes or meshes to build from");
    }
    return instances ? GP_BVH_INSTANCES : boxes ? GP_BVH_BOXES : GP_BVH_TRIANGLES;
}

/* Checks 16-bit indices, and makes a view of the whole words that they lie in. */
static void check_short_indices(gp_call *call, gpuprim_view view, gp_bvh_input *input) {
    const uint64_t item_size = 3 * sizeof(uint16_t);
    uint64_t stride = view.stride ? view.stride : item_size;
    uint64_t size = gp_check_buffer(call, "indices", view.buffer);
    uint32_t count = input->count.max;
    if (view.offset % 2 != 0 || stride % 2 != 0) {
        gp_fail(call, GPUPRIM_ERROR_ALIGNMENT,
                "indices.offset is %llu and indices.stride %llu; both must be multiples of 2",
                (wide)view.offset, (wide)stride);
    } else if (stride < item_size) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "indices.stride is %llu, less than a triangle's 6 bytes",
                (wide)stride);
    } else if (view.offset > size ||
               (count > 0 && (size - view.offset < item_size ||
                              count - 1 > (size - view.offset - item_size) / stride))) {
        gp_fail(call, GPUPRIM_ERROR_RANGE,
                "indices: %u triangles of 6 bytes at offset %llu and stride %llu run past the end "
                "of buffer %u, which has %llu bytes",
                count, (wide)view.offset, (wide)stride, view.buffer, (wide)size);
    }
    if (!gp_ok(call) || count == 0) {
        return;
    }
    uint64_t start = view.offset / 4 * 4;
    uint64_t end = gp_round_up(view.offset + (count - 1) * stride + item_size, 4);
    input->halves =
        (gp_halves){.first = (uint32_t)(view.offset - start) / 2, .apart = (uint32_t)(stride / 2)};
    if (end > size) {
        end -= 4;
        input->halves.last_half = (gp_range){view.buffer, end, 2};
    }
    uint32_t words = gp_packed_view(call, view.buffer, start, (end - start) / 4, 4).items;
    gpuprim_view whole_words = {.buffer = view.buffer, .offset = (size_t)start};
    input->indices = gp_check_view(call, "indices", whole_words, 4, words, GP_READ);
}

static void check_triangles(gp_call *call, const gpuprim_bvh_build_desc *desc,
                            gp_bvh_input *input) {
    uint64_t corners = UINT64_C(3) * input->count.max;
    input->source_count = desc->vertex_count;
    if (!desc->indices.buffer) {
        if (desc->vertex_count == 0) {
            input->source_count = corners < UINT32_MAX ? (uint32_t)corners : UINT32_MAX;
        } else if (desc->vertex_count < corners && input->count.latch == 0) {
            gp_fail(call, GPUPRIM_ERROR_RANGE,
                    "vertex_count is %u, but %u triangles with no indices need %llu",
                    desc->vertex_count, input->count.max, (wide)corners);
        }
    } else if (desc->index_size != 2 && desc->index_size != 4) {
        gp_fail(call, desc->index_size ? GPUPRIM_ERROR_VALUE : GPUPRIM_ERROR_MISSING,
                "index_size is %llu, not 2 or 4", (wide)desc->index_size);
    } else if (desc->vertex_count == 0 && corners != 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "vertex_count is 0, but indices need it");
    } else if (desc->index_size == 2) {
        check_short_indices(call, desc->indices, input);
    } else {
        input->indices = gp_check_view(call, "indices", desc->indices, 3 * sizeof(uint32_t),
                                       input->count.max, GP_READ);
    }
    input->index_size = desc->indices.buffer ? (uint32_t)desc->index_size : 0;
    input->source =
        gp_check_view(call, "vertices", desc->vertices, CORNER_SIZE, input->source_count, GP_READ);
}

static void check_instances(gp_call *call, const gpuprim_bvh_build_desc *desc,
                            gp_bvh_input *input) {
    uint32_t max = input->count.max;
    if (desc->mesh_count != 0 ? !desc->meshes : max != 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, desc->meshes ? "mesh_count is 0" : "meshes is null");
    }
    input->column_major = desc->column_major;
    input->source =
        gp_check_view(call, "transforms", desc->transforms,
                      desc->column_major ? sizeof(float[16]) : sizeof(float[12]), max, GP_READ);
    input->masks = gp_check_view(call, "masks", desc->masks, 4, max, GP_READ | GP_OPTIONAL);
    input->indices = gp_check_view(call, "mesh_indices", desc->mesh_indices, 4, max,
                                   desc->mesh_count > 1 ? GP_READ : GP_READ | GP_OPTIONAL);
}

/* A build of no items need not name its kind, so any field may be set in it. */
static void check_belongs(gp_call *call, const char *field, bool is_set, uint32_t kind,
                          const gp_bvh_input *input) {
    if (is_set && input->kind != kind && input->count.max != 0) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "the field %s is for %s, but the items are %s", field,
                gp_bvh_noun(kind), gp_bvh_noun(input->kind));
    }
}

gp_bvh_input gp_bvh_check_input(gp_call *call, const gpuprim_bvh_build_desc *desc) {
    gp_bvh_input input = {.kind = check_kind(call, desc), .thorough = desc->thorough};
    input.count = gp_check_count(call, "count", desc->count);
    if (input.kind == GP_BVH_TRIANGLES) {
        check_triangles(call, desc, &input);
    } else if (input.kind == GP_BVH_INSTANCES) {
        check_instances(call, desc, &input);
    } else {
        input.high_word = desc->padded_boxes ? 4 : 3;
        input.source =
            gp_check_view(call, "boxes", desc->boxes, 2 * input.high_word * (uint32_t)sizeof(float),
                          input.count.max, GP_READ);
    }
    if (desc->segments.count.buffer) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "segments.count is on the GPU, but a BVH needs it on the CPU");
    }
    const gp_segments segments = gp_check_segments(call, desc->segments);
    input.segments = input.kind == GP_BVH_TRIANGLES ? segments : (gp_segments){0};
    check_belongs(call, "segments", segments.offsets.buffer != 0, GP_BVH_TRIANGLES, &input);
    check_belongs(call, "masks", desc->masks.buffer != 0, GP_BVH_INSTANCES, &input);
    check_belongs(call, "column_major", desc->column_major, GP_BVH_INSTANCES, &input);
    check_belongs(call, "padded_boxes", desc->padded_boxes, GP_BVH_BOXES, &input);
    return input;
}

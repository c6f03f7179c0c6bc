/* The ray tree as an object of a context: reads the host's mesh, builds and uploads. */
#include "geometry/structure.h"
#include "ray_tree/build.h"
#include "ray_tree/threads.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    DEFAULT_BYTES_PER_TRIANGLE = 700,
    MIN_BYTES_PER_TRIANGLE = 64,
    FIXED_BYTES = 256,
    POSITION_SIZE = 3 * sizeof(float)
};

/* Links are 32-bit word offsets, and GL sizes are signed. */
static const uint64_t max_tree_size = INT32_MAX;

struct gpuprim_ray_tree {
    gp_structure base;
    gpuprim_ray_tree_info info;
};

static void check_mesh(gp_call *call, const gpuprim_ray_tree_desc *desc) {
    if (desc->triangle_count && !desc->vertices) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "vertices is null");
    } else if (desc->vertex_stride && desc->vertex_stride < POSITION_SIZE) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "vertex_stride is %" PRIu64 ", less than three floats",
                (uint64_t)desc->vertex_stride);
    } else if (desc->vertex_count && desc->vertex_stride > SIZE_MAX / desc->vertex_count) {
        gp_fail(call, GPUPRIM_ERROR_RANGE, "vertex_stride times vertex_count overflows");
    } else if (desc->indices && desc->index_size != 2 && desc->index_size != 4) {
        gp_fail(call, desc->index_size ? GPUPRIM_ERROR_VALUE : GPUPRIM_ERROR_MISSING,
                "index_size is %" PRIu64 ", not 2 or 4", (uint64_t)desc->index_size);
    } else if (desc->triangle_count && !desc->indices && desc->index_size) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "index_size is set, but indices is null");
    }
}

/* Checks the memory budget, and returns how many rows it leaves for nodes and leaves. */
static uint32_t check_budget(gp_call *call, const gpuprim_ray_tree_desc *desc) {
    uint64_t count = desc->triangle_count;
    uint32_t each =
        desc->max_bytes_per_triangle ? desc->max_bytes_per_triangle : DEFAULT_BYTES_PER_TRIANGLE;
    uint64_t limit = gp_device_of(call)->limits.block_size;
    limit = limit < max_tree_size ? limit : max_tree_size;
    if (each < MIN_BYTES_PER_TRIANGLE) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "max_bytes_per_triangle is %" PRIu32 ", less than %d",
                each, MIN_BYTES_PER_TRIANGLE);
        return 0;
    }
    if (count * MIN_BYTES_PER_TRIANGLE + FIXED_BYTES > limit) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT,
                "triangle_count is %" PRIu64 ", which needs %" PRIu64
                " bytes; a tree may have %" PRIu64,
                count, count * MIN_BYTES_PER_TRIANGLE + FIXED_BYTES, limit);
        return 0;
    }
    uint64_t size = count * each + FIXED_BYTES;
    uint64_t rows = (size < limit ? size : limit) / GP_RAY_ROW_SIZE;
    return (uint32_t)(rows - gp_round_up(GP_RAY_HEADER_ROWS + count * GP_RAY_TRIANGLE_ROWS, 2));
}

static uint32_t vertex_of_corner(const gpuprim_ray_tree_desc *desc, uint32_t corner) {
    if (!desc->indices) {
        return corner;
    }
    const char *at = (const char *)desc->indices + corner * desc->index_size;
    if (desc->index_size == sizeof(uint16_t)) {
        uint16_t narrow;
        memcpy(&narrow, at, sizeof narrow);
        return narrow;
    }
    uint32_t wide;
    memcpy(&wide, at, sizeof wide);
    return wide;
}

static void check_indices(gp_call *call, const gpuprim_ray_tree_desc *desc) {
    for (uint32_t corner = 0; corner < 3 * desc->triangle_count; corner++) {
        uint32_t vertex = vertex_of_corner(desc, corner);
        if (vertex >= desc->vertex_count) {
            gp_fail(call, GPUPRIM_ERROR_RANGE,
                    "triangle %" PRIu32 " needs vertex %" PRIu32 ", but vertex_count is %" PRIu32,
                    corner / 3, vertex, desc->vertex_count);
            return;
        }
    }
}

typedef struct reading {
    const gpuprim_ray_tree_desc *desc;
    gp_ray_triangle *triangles;
} reading;

static bool read_batch(void *user, uint32_t index) {
    const reading *r = user;
    const char *vertices = r->desc->vertices;
    size_t stride = r->desc->vertex_stride ? r->desc->vertex_stride : POSITION_SIZE;
    uint32_t first = index * GP_RAY_BATCH;
    for (uint32_t i = first; i < gp_min(first + GP_RAY_BATCH, r->desc->triangle_count); i++) {
        float corners[3][3];
        for (uint32_t c = 0; c < 3; c++) {
            memcpy(corners[c], vertices + vertex_of_corner(r->desc, 3 * i + c) * stride,
                   POSITION_SIZE);
        }
        r->triangles[i] = gp_ray_make_triangle(corners[0], corners[1], corners[2]);
    }
    return true;
}

/* Returns the tree as the GPU reads it, or null after failing the call. */
static void *build(gp_call *call, const gpuprim_ray_tree_desc *desc, uint32_t max_rows,
                   gpuprim_ray_tree_info *out_info) {
    uint32_t count = desc->triangle_count;
    uint32_t threads = desc->thread_count;
    gp_ray_triangle *triangles = calloc((size_t)count + 1, sizeof *triangles);
    gp_ray_kd kd = {0};
    void *image = NULL;
    if (triangles &&
        gp_run_jobs(threads, gp_ceil_div(count, GP_RAY_BATCH), read_batch,
                    &(reading){desc, triangles}) &&
        gp_ray_build(triangles, count, max_rows, threads, &kd)) {
        image = gp_ray_pack(&kd, triangles, count, threads, &out_info->size);
        out_info->triangle_count = count;
        memcpy(out_info->bounds_min, kd.bounds.min, sizeof kd.bounds.min);
        memcpy(out_info->bounds_max, kd.bounds.max, sizeof kd.bounds.max);
    }
    if (!image) {
        gp_fail(call, GPUPRIM_ERROR_MEMORY, "no host memory for %" PRIu32 " triangles", count);
    }
    gp_ray_kd_free(&kd);
    free(triangles);
    return image;
}

gpuprim_status gpuprim_ray_tree_create(gpuprim_context *gp, const gpuprim_ray_tree_desc *desc,
                                       gpuprim_ray_tree **out_tree) {
    if (out_tree) {
        *out_tree = NULL;
    }
    gp_call *call = gp_begin_with(gp, "gpuprim_ray_tree_create", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    if (!GP_REQUIRE(call, out_tree)) {
        return gp_end(call);
    }
    check_mesh(call, desc);
    uint32_t max_rows = check_budget(call, desc);
    if (gp_ok(call)) {
        check_indices(call, desc);
    }
    gpuprim_ray_tree *tree = gp_structure_create(call, sizeof *tree, GPUPRIM_MODULE_RAY_TREE,
                                                 desc->name ? desc->name : "ray tree");
    if (!tree) {
        return gp_end(call);
    }

    void *image = build(call, desc, max_rows, &tree->info);
    gp_structure_reserve_sparse(call, &tree->base, tree->info.size, GP_RAY_HEADER_TAG);
    gp_structure_write(call, &tree->base, image, tree->info.size);
    free(image);
    tree->info.buffer = tree->base.object.storage.buffer;

    gpuprim_status status = gp_end(call);
    if (status == GPUPRIM_OK) {
        *out_tree = tree;
    } else {
        gpuprim_ray_tree_destroy(gp, tree);
    }
    return status;
}

void gpuprim_ray_tree_destroy(gpuprim_context *gp, gpuprim_ray_tree *tree) {
    gp_object_destroy(gp, "gpuprim_ray_tree_destroy", tree);
}

gpuprim_status gpuprim_ray_tree_get_info(gpuprim_context *gp, const gpuprim_ray_tree *tree,
                                         gpuprim_ray_tree_info *out_info) {
    gp_call *call = gp_begin(gp, "gpuprim_ray_tree_get_info");
    if (!call) {
        return gp_refusal(gp);
    }
    if (gp_check_structure(call, "tree", tree) && GP_REQUIRE(call, out_info)) {
        *out_info = tree->info;
    }
    return gp_end(call);
}

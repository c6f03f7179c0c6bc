#include "clouds.h"

#include <string.h>

static void add_spray(cloud c) {
    for (uint32_t i = 0; i < c.count; i += 100) {
        cloud_transform((cloud){&c.points[i], 1, 3}, 30, -14.5f);
    }
}

static void move_every_other(cloud c) {
    for (uint32_t i = 1; i < c.count; i += 2) {
        cloud_transform((cloud){&c.points[i], 1, 3}, 1, 1000);
    }
}

static void transform_axis(cloud c, uint32_t axis, float scale, float shift) {
    for (uint32_t i = 0; i < c.count; i++) {
        c.points[i].at[axis] = c.points[i].at[axis] * scale + shift;
    }
}

/* The queries follow the points in memory. */
static void fill(cloud_shape shape, cloud points, cloud queries, const mesh *file) {
    const cloud all = {points.points, points.count + queries.count, 3};
    const uint32_t half = points.count / 2;
    rng r = {.state = 1};
    if (shape <= VACUUM) {
        cloud_uniform(all, &r);
    }
    switch (shape) {
    case UNIFORM:
        break;
    case ONE_OUTLIER:
        all.points[0] = (point){{1000, 1000, 1000}};
        break;
    case FACING_OUTLIER:
        all.points[0] = (point){{1000, 0.5f, 0.5f}};
        break;
    case MANY_OUTLIERS:
        cloud_scatter(all, &r, 300, 10, 1e4f);
        break;
    case SPRAY:
        add_spray(all);
        break;
    case TWO_SITES:
        move_every_other(all);
        break;
    case PARKED:
        cloud_transform((cloud){points.points + half, points.count - half, 3}, 0, 1000);
        break;
    case SHIFTED:
        transform_axis(queries, 0, 1, 0.5f);
        break;
    case CENTRED:
        cloud_transform(queries, 0, 0.5f);
        break;
    case VACUUM:
        transform_axis(points, 2, 0.1f, 0);
        transform_axis(queries, 2, 0.9f, 0.1f);
        break;
    case SHELL:
        cloud_around_origin(points, &r, 1, 1);
        cloud_around_origin(queries, &r, 1e-4f, 1e-3f);
        break;
    case CLUSTERED:
        cloud_clustered(all, &r);
        break;
    case SURFACE:
        cloud_on_surface(all, &r, file);
        break;
    case LIDAR:
        memcpy(points.points, file->positions, points.count * sizeof(point));
        break;
    }
}

bool make_clouds(bench *b, const char *name, cloud_shape shape, cloud *points, cloud *queries) {
    mesh file = {0};
    if (shape == SURFACE || shape == LIDAR) {
        const char *path =
            bench_data_path(b, name, shape == LIDAR ? "lidar_source.ply" : "stanford-bunny.obj");
        if (!path || !mesh_load(path, &file)) {
            return false;
        }
    }
    const uint32_t count = shape == LIDAR ? file.vertex_count : points->count;
    *points = (cloud){bench_array(b, (size_t)count + queries->count, sizeof(point)), count, 3};
    *queries = (cloud){points->points + count, queries->count, 3};
    fill(shape, *points, *queries, &file);
    mesh_free(&file);
    return true;
}

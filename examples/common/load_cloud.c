/* A file as a demo_cloud. */
#include "check.h"
#include "import.h"
#include "model.h"
#include "origin.h"

#include <assimp/cimport.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

static demo_cloud with_room(size_t count, bool has_colours) {
    return (demo_cloud){.positions = demo_array(count, sizeof(float[3])),
                        .colours = has_colours ? demo_array(count, sizeof(uint8_t[4])) : NULL};
}

/* Scanners mark a beam that found nothing with NaN, so such points are no error. */
static void add_point(demo_cloud *cloud, const float position[3], const uint8_t *colour) {
    if (isfinite(position[0]) && isfinite(position[1]) && isfinite(position[2])) {
        memmove(cloud->positions[cloud->count], position, sizeof *cloud->positions);
        if (cloud->colours && colour) {
            memmove(cloud->colours[cloud->count], colour, sizeof *cloud->colours);
        }
        cloud->count++;
    }
}

static demo_cloud from_point_file(const point_file *file, double grain) {
    const demo_origin origin = demo_find_origin(file, grain);
    demo_cloud cloud = with_room(file->count, file->colours != NULL);
    memcpy(cloud.origin, origin.at, sizeof cloud.origin);
    for (uint32_t i = 0; i < file->count; i++) {
        float position[3];
        for (int axis = 0; axis < 3; axis++) {
            position[axis] = (float)(file->positions[i][axis] - origin.at[axis]);
        }
        add_point(&cloud, position, file->colours ? file->colours[i] : NULL);
    }
    return cloud;
}

static uint8_t to_byte(float channel) {
    return (uint8_t)lroundf(255.0f * fminf(fmaxf(channel, 0.0f), 1.0f));
}

static demo_cloud from_scene(const char *path, const struct aiScene *scene, bool *out_has_faces) {
    const demo_parts parts = demo_list_parts(scene);
    size_t count = 0;
    bool has_colours = false;
    for (size_t i = 0; i < parts.count; i++) {
        const struct aiMesh *mesh = parts.at[i].mesh;
        count += mesh->mNumVertices;
        has_colours |= mesh->mColors[0] != NULL;
        *out_has_faces |= mesh->mNumFaces > 0 && mesh->mFaces && mesh->mFaces[0].mNumIndices > 1;
    }
    if (count > UINT32_MAX) {
        demo_fail("%s has too many points", path);
    }
    demo_cloud cloud = with_room(count, has_colours);
    for (const demo_part *part = parts.at; part < parts.at + parts.count; part++) {
        const struct aiColor4D *colours = part->mesh->mColors[0];
        for (unsigned i = 0; i < part->mesh->mNumVertices; i++) {
            const struct aiVector3D p = demo_part_vertex(part, i);
            const struct aiColor4D c = colours ? colours[i] : (struct aiColor4D){1, 1, 1, 1};
            add_point(&cloud, (float[]){p.x, p.y, p.z},
                      (uint8_t[]){to_byte(c.r), to_byte(c.g), to_byte(c.b), 255});
        }
    }
    free(parts.at);
    return cloud;
}

static int compare_positions(const float *p, const float *q) {
    const int axis = p[0] != q[0] ? 0 : p[1] != q[1] ? 1 : 2;
    return (p[axis] > q[axis]) - (p[axis] < q[axis]);
}

static int compare_points(const void *a, const void *b) {
    const float *p = *(float *const *)a;
    const float *q = *(float *const *)b;
    const int order = compare_positions(p, q);
    return order != 0 ? order : (p > q) - (p < q);
}

/* Meshes repeat a vertex for each face or seam. The first stays, and so does the order. */
static void drop_repeats(demo_cloud *cloud) {
    const uint32_t count = cloud->count;
    float **sorted = demo_array(count, sizeof *sorted);
    for (uint32_t i = 0; i < count; i++) {
        sorted[i] = cloud->positions[i];
    }
    qsort(sorted, count, sizeof *sorted, compare_points);
    for (uint32_t i = count - 1; i > 0; i--) {
        if (compare_positions(sorted[i], sorted[i - 1]) == 0) {
            sorted[i][0] = NAN;
        }
    }
    free(sorted);
    cloud->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        add_point(cloud, cloud->positions[i], cloud->colours ? cloud->colours[i] : NULL);
    }
}

demo_cloud demo_cloud_load(const char *path, double grain) {
    point_file file;
    const struct aiScene *scene = demo_import(path, &file);
    bool has_faces = file.face_count > 0;
    demo_cloud cloud = scene ? from_scene(path, scene, &has_faces) : from_point_file(&file, grain);
    aiReleaseImport(scene);
    point_file_free(&file);
    if (cloud.count == 0) {
        demo_fail("%s has no finite points", path);
    }
    if (has_faces) {
        drop_repeats(&cloud);
    }
    return cloud;
}

/* Converts an assimp scene to a demo_model. Transforms use doubles, so far nodes keep detail. */
#include "check.h"
#include "import.h"

#include <assimp/ObjMaterial.h>
#include <assimp/scene.h>

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A model looks stepped if fewer float values than this lie between its two ends. */
#define MIN_STEPS 4096.0

typedef struct transform {
    double rows[3][4];
} transform;

typedef struct totals {
    size_t points, faces, corners;
    bool has_normals, has_colours;
} totals;

typedef struct flattening {
    const char *path;
    const struct aiScene *scene;
    bool is_gltf;
    bool rounds_vertices; /* the file may have had more digits than assimp kept */
    totals all;
    demo_model model;
    uint32_t corner_count;
    double rounded; /* the longest offset that is a float now, and that not all points share */
} flattening;

/* ---- Materials ---- */

static void read_colour(const struct aiMaterial *material, const char *key, unsigned type,
                        unsigned index, float out[3]) {
    struct aiColor4D colour;
    if (aiGetMaterialColor(material, key, type, index, &colour) == aiReturn_SUCCESS) {
        memcpy(out, (float[]){colour.r, colour.g, colour.b}, sizeof(float[3]));
    }
}

static demo_material read_material(const struct aiMaterial *source) {
    demo_material m = {.diffuse = {0.6f, 0.6f, 0.6f}, .opacity = 1.0f, .refractive_index = 1.0f};
    read_colour(source, AI_MATKEY_COLOR_DIFFUSE, m.diffuse);
    read_colour(source, AI_MATKEY_COLOR_SPECULAR, m.specular);
    /* A material with an emissive texture is treated as emitting nothing. Its emissive colour only
     * scales the texture, and most of such a texture is black. */
    if (aiGetMaterialTextureCount(source, aiTextureType_EMISSIVE) == 0) {
        read_colour(source, AI_MATKEY_COLOR_EMISSIVE, m.emission);
    }
    aiGetMaterialFloatArray(source, AI_MATKEY_SHININESS, &m.shininess, NULL);
    aiGetMaterialFloatArray(source, AI_MATKEY_OPACITY, &m.opacity, NULL);
    aiGetMaterialFloatArray(source, AI_MATKEY_REFRACTI, &m.refractive_index, NULL);
    aiGetMaterialIntegerArray(source, AI_MATKEY_OBJ_ILLUM, &m.illumination_model, NULL);
    return m;
}

/* glTF's colours are linear, and those of other files are in sRGB already. */
static uint8_t to_byte(float channel, bool is_linear) {
    float share = fminf(fmaxf(channel, 0), 1);
    if (is_linear) {
        share = share <= 0.0031308f ? 12.92f * share : 1.055f * powf(share, 1 / 2.4f) - 0.055f;
    }
    return (uint8_t)lroundf(UINT8_MAX * share);
}

/* ---- Transforms ---- */

static double along(const double row[3], struct aiVector3D v) {
    return row[0] * v.x + row[1] * v.y + row[2] * v.z;
}

static double reach(const transform *t, struct aiVector3D v) {
    return fmax(fabs(along(t->rows[0], v)),
                fmax(fabs(along(t->rows[1], v)), fabs(along(t->rows[2], v))));
}

static transform compose(const transform *outer, const struct aiMatrix4x4 *m) {
    const struct aiVector3D columns[4] = {
        {m->a1, m->b1, m->c1}, {m->a2, m->b2, m->c2}, {m->a3, m->b3, m->c3}, {m->a4, m->b4, m->c4}};
    transform t;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            t.rows[row][column] = along(outer->rows[row], columns[column]);
        }
        t.rows[row][3] += outer->rows[row][3];
    }
    return t;
}

/* The matrix of cofactors transforms normals, apart from their length and sign. Unlike the inverse,
 * it always exists. */
static transform cofactors(const transform *t) {
    transform c = {{{0}}};
    for (int i = 0; i < 9; i++) {
        const double *a = t->rows[(i / 3 + 1) % 3];
        const double *b = t->rows[(i / 3 + 2) % 3];
        c.rows[i / 3][i % 3] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    }
    return c;
}

static bool is_mirror(const transform *t) {
    const transform c = cofactors(t);
    const double *row = t->rows[0];
    return row[0] * c.rows[0][0] + row[1] * c.rows[0][1] + row[2] * c.rows[0][2] < 0;
}

/* ---- Parts ---- */

static void add_points(flattening *f, const struct aiMesh *part, const transform *t) {
    point_file *out = &f->model.points;
    const transform for_normals = cofactors(t);
    const double side = is_mirror(t) ? -1 : 1;
    for (unsigned i = 0; i < part->mNumVertices; i++, out->count++) {
        const struct aiVector3D n = part->mNormals ? part->mNormals[i] : (struct aiVector3D){0};
        double normal[3];
        for (int axis = 0; axis < 3; axis++) {
            out->positions[out->count][axis] =
                along(t->rows[axis], part->mVertices[i]) + t->rows[axis][3];
            normal[axis] = along(for_normals.rows[axis], n);
        }
        const double length =
            sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
        for (int axis = 0; axis < 3 && out->normals && length > 0; axis++) {
            out->normals[out->count][axis] = (float)(side * normal[axis] / length);
        }
        if (out->colours) {
            const struct aiColor4D c =
                part->mColors[0] ? part->mColors[0][i] : (struct aiColor4D){1, 1, 1, 1};
            const uint8_t bytes[] = {to_byte(c.r, f->is_gltf), to_byte(c.g, f->is_gltf),
                                     to_byte(c.b, f->is_gltf), UINT8_MAX};
            memcpy(out->colours[out->count], bytes, sizeof bytes);
        }
        f->model.point_materials[out->count] = part->mMaterialIndex;
        if (f->rounds_vertices) {
            f->rounded = fmax(f->rounded, reach(t, part->mVertices[i]));
        }
    }
}

/* A mirror turns faces over, so their corners are reversed to keep the front in front. */
static void add_faces(flattening *f, const struct aiMesh *part, bool is_mirrored) {
    point_file *out = &f->model.points;
    for (unsigned i = 0; part->mFaces && i < part->mNumFaces; i++) {
        const struct aiFace *face = &part->mFaces[i];
        f->model.repeats_points |= face->mNumIndices > 1;
        if (face->mNumIndices < 3) {
            continue;
        }
        for (unsigned corner = 0; corner < face->mNumIndices; corner++) {
            const unsigned index =
                face->mIndices[is_mirrored ? face->mNumIndices - 1 - corner : corner];
            if (index >= part->mNumVertices) {
                demo_fail("cannot read %s: a face names vertex %u, and there are %u", f->path,
                          index, part->mNumVertices);
            }
            out->corners[f->corner_count++] = out->count + index;
        }
        out->face_ends[out->face_count++] = f->corner_count;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the scene's graph, which assimp recursed too. */
static void count_node(flattening *f, const struct aiNode *node) {
    if (!node) {
        demo_fail("cannot read %s: assimp makes no whole scene of it; save it as OBJ, PLY or glTF",
                  f->path);
    }
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        const unsigned index = node->mMeshes[i];
        const struct aiMesh *part = index < f->scene->mNumMeshes ? f->scene->mMeshes[index] : NULL;
        if (!part || (part->mNumVertices > 0 && !part->mVertices) ||
            part->mMaterialIndex >= f->model.material_count) {
            demo_fail("cannot read %s: it names a mesh or a material that it does not have",
                      f->path);
        }
        f->all.points += part->mNumVertices;
        f->all.has_normals |= part->mNormals != NULL;
        f->all.has_colours |= part->mColors[0] != NULL;
        for (unsigned face = 0; part->mFaces && face < part->mNumFaces; face++) {
            if (part->mFaces[face].mNumIndices == 0) {
                demo_fail("cannot read %s: a face has no vertices", f->path);
            }
            f->all.faces++;
            f->all.corners += part->mFaces[face].mNumIndices;
        }
    }
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        count_node(f, node->mChildren[i]);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_node(flattening *f, const struct aiNode *node, const transform *outer) {
    const struct aiMatrix4x4 *own = &node->mTransformation;
    const transform t = compose(outer, own);
    const uint32_t before = f->model.points.count;
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        const struct aiMesh *part = f->scene->mMeshes[node->mMeshes[i]];
        add_faces(f, part, is_mirror(&t));
        add_points(f, part, &t);
    }
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        add_node(f, node->mChildren[i], &t);
    }
    const uint32_t added = f->model.points.count - before;
    if (added > 0 && added < f->all.points) {
        f->rounded = fmax(f->rounded, reach(outer, (struct aiVector3D){own->a4, own->b4, own->c4}));
    }
}

static void check_precision(const flattening *f) {
    const point_file *points = &f->model.points;
    double size = 0;
    for (int axis = 0; axis < 3; axis++) {
        double min = INFINITY;
        double max = -INFINITY;
        for (uint32_t i = 0; i < points->count; i++) {
            min = fmin(min, points->positions[i][axis]);
            max = fmax(max, points->positions[i][axis]);
        }
        size = fmax(size, max - min);
    }
    const double step = FLT_EPSILON * f->rounded;
    if (size > 0 && size < MIN_STEPS * step) {
        demo_fail("cannot read %s: it lies %.3g from the origin, where assimp rounds it to steps "
                  "of about %.1g; move it nearer, or save it as OBJ or PLY",
                  f->path, f->rounded, step);
    }
}

demo_model demo_import_scene(const char *path, const struct aiScene *scene,
                             const double origin[3]) {
    const span extension = span_extension(path);
    const bool is_gltf = span_is(extension, "gltf") || span_is(extension, "glb");
    const bool is_stl = span_is(extension, "stl");
    flattening f = {.path = path,
                    .scene = scene,
                    .is_gltf = is_gltf,
                    .rounds_vertices = !is_gltf && !is_stl && !span_is(extension, "obj"),
                    .model = {.material_count = scene->mNumMaterials, .is_faceted = is_stl}};
    count_node(&f, scene->mRootNode);
    if (f.all.points > UINT32_MAX || f.all.corners > UINT32_MAX) {
        demo_fail("%s has too many vertices or faces", path);
    }
    /* An STL file's normals only repeat what its faces say, and many writers leave zeros or junk.
     */
    f.model.points = (point_file){
        .positions = demo_array(f.all.points, sizeof(double[3])),
        .normals = f.all.has_normals && !is_stl ? demo_array(f.all.points, sizeof(float[3])) : NULL,
        .colours = f.all.has_colours ? demo_array(f.all.points, sizeof(uint8_t[4])) : NULL,
        .corners = demo_array(f.all.corners, sizeof(uint32_t)),
        .face_ends = demo_array(f.all.faces, sizeof(uint32_t))};
    f.model.point_materials = demo_array(f.all.points, sizeof(uint32_t));
    f.model.materials = demo_array(scene->mNumMaterials, sizeof *f.model.materials);
    for (unsigned i = 0; i < scene->mNumMaterials; i++) {
        f.model.materials[i] = read_material(scene->mMaterials[i]);
    }
    add_node(&f, scene->mRootNode,
             &(transform){{{1, 0, 0, origin[0]}, {0, 1, 0, origin[1]}, {0, 0, 1, origin[2]}}});
    check_precision(&f);
    return f.model;
}

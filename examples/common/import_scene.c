/* Converts an assimp scene to a demo_model. A first walk of its nodes counts, and a second
 * copies. */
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

#define NO_MESH UINT32_MAX

typedef struct totals {
    size_t points, faces, corners;
    bool has_normals, has_colours;
} totals;

/* What the walks know of one of assimp's meshes. */
typedef struct mesh_use {
    size_t count;      /* of the times that a node names it */
    uint32_t previous; /* the mesh that comes just before it in all those nodes, or NO_MESH */
    totals size;
    demo_box box;
    demo_part *part; /* the one that starts with this mesh, once it is made */
} mesh_use;

typedef struct conversion {
    const char *path;
    const struct aiScene *scene;
    bool keeps_parts;
    bool is_gltf;
    bool rounds_vertices; /* the file may have had more digits than assimp kept */
    mesh_use *uses;
    size_t all_points, points_so_far; /* with every use of a mesh counted */
    demo_model model;
    demo_extent extent;
    demo_extent offsets; /* that are floats now, and that not all points share */
} conversion;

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

static demo_transform compose(const demo_transform *outer, const struct aiMatrix4x4 *m) {
    const struct aiVector3D columns[4] = {
        {m->a1, m->b1, m->c1}, {m->a2, m->b2, m->c2}, {m->a3, m->b3, m->c3}, {m->a4, m->b4, m->c4}};
    demo_transform t;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            t.rows[row][column] = along(outer->rows[row], columns[column]);
        }
        t.rows[row][3] += outer->rows[row][3];
    }
    return t;
}

static void note_offsets(conversion *c, demo_transform t, const float *offsets, uint32_t count,
                         const demo_box *box) {
    t.rows[0][3] = t.rows[1][3] = t.rows[2][3] = 0;
    demo_extend(&c->offsets, &t, offsets, count, box);
}

/* ---- Meshes ---- */

static void add_totals(totals *sum, const totals *more, size_t times) {
    sum->points += times * more->points;
    sum->faces += times * more->faces;
    sum->corners += times * more->corners;
    sum->has_normals |= times > 0 && more->has_normals;
    sum->has_colours |= times > 0 && more->has_colours;
}

/* An STL file's normals only repeat what its faces say, and many writers leave zeros or junk. */
static demo_part allocate_part(const conversion *c, const totals *size) {
    if (size->points > UINT32_MAX || size->corners > UINT32_MAX) {
        demo_fail("%s has too many vertices or faces", c->path);
    }
    const bool has_normals = size->has_normals && !c->model.is_faceted;
    return (demo_part){
        {.positions = demo_array(size->points, sizeof(double[3])),
         .normals = has_normals ? demo_array(size->points, sizeof(float[3])) : NULL,
         .colours = size->has_colours ? demo_array(size->points, sizeof(uint8_t[4])) : NULL,
         .corners = demo_array(size->corners, sizeof(uint32_t)),
         .face_ends = demo_array(size->faces, sizeof(uint32_t))},
        demo_array(size->points, sizeof(uint32_t))};
}

static void add_points(const conversion *c, demo_part *to, const struct aiMesh *mesh,
                       const demo_transform *t) {
    point_file *out = &to->points;
    const demo_transform for_normals = demo_cofactors(t);
    const double side = demo_is_mirror(t) ? -1 : 1;
    for (unsigned i = 0; i < mesh->mNumVertices; i++, out->count++) {
        const struct aiVector3D n = mesh->mNormals ? mesh->mNormals[i] : (struct aiVector3D){0};
        double normal[3];
        for (int axis = 0; axis < 3; axis++) {
            out->positions[out->count][axis] =
                along(t->rows[axis], mesh->mVertices[i]) + t->rows[axis][3];
            normal[axis] = along(for_normals.rows[axis], n);
        }
        const double length =
            sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
        for (int axis = 0; axis < 3 && out->normals && length > 0; axis++) {
            out->normals[out->count][axis] = (float)(side * normal[axis] / length);
        }
        if (out->colours) {
            const struct aiColor4D colour =
                mesh->mColors[0] ? mesh->mColors[0][i] : (struct aiColor4D){1, 1, 1, 1};
            const uint8_t bytes[] = {to_byte(colour.r, c->is_gltf), to_byte(colour.g, c->is_gltf),
                                     to_byte(colour.b, c->is_gltf), UINT8_MAX};
            memcpy(out->colours[out->count], bytes, sizeof bytes);
        }
        to->point_materials[out->count] = mesh->mMaterialIndex;
    }
}

/* A mirror turns faces over, so their corners are reversed to keep the front in front. */
static void add_faces(conversion *c, point_file *out, const struct aiMesh *mesh, bool is_mirrored) {
    uint32_t corner_count = out->face_count > 0 ? out->face_ends[out->face_count - 1] : 0;
    for (unsigned i = 0; mesh->mFaces && i < mesh->mNumFaces; i++) {
        const struct aiFace *face = &mesh->mFaces[i];
        c->model.repeats_points |= face->mNumIndices > 1;
        if (face->mNumIndices < 3) {
            continue;
        }
        for (unsigned corner = 0; corner < face->mNumIndices; corner++) {
            const unsigned index =
                face->mIndices[is_mirrored ? face->mNumIndices - 1 - corner : corner];
            if (index >= mesh->mNumVertices) {
                demo_fail("cannot read %s: a face names vertex %u, and there are %u", c->path,
                          index, mesh->mNumVertices);
            }
            out->corners[corner_count++] = out->count + index;
        }
        out->face_ends[out->face_count++] = corner_count;
    }
}

static void add_mesh(conversion *c, demo_part *to, unsigned index, const demo_transform *t) {
    add_faces(c, &to->points, c->scene->mMeshes[index], demo_is_mirror(t));
    add_points(c, to, c->scene->mMeshes[index], t);
}

static mesh_use measure_mesh(const conversion *c, const struct aiMesh *mesh) {
    mesh_use use = {.size = {.points = mesh->mNumVertices,
                             .has_normals = mesh->mNormals != NULL,
                             .has_colours = mesh->mColors[0] != NULL},
                    .box = demo_bounds((const float *)mesh->mVertices, mesh->mNumVertices)};
    for (unsigned face = 0; mesh->mFaces && face < mesh->mNumFaces; face++) {
        if (mesh->mFaces[face].mNumIndices == 0) {
            demo_fail("cannot read %s: a face has no vertices", c->path);
        }
        use.size.faces++;
        use.size.corners += mesh->mFaces[face].mNumIndices;
    }
    return use;
}

/* ---- Parts ---- */

static bool is_in_part(const conversion *c, unsigned mesh) {
    return c->keeps_parts && c->uses[mesh].count > 1;
}

/* assimp splits a file's mesh by material. Meshes that only ever occur together are one part again,
 * so that they share one instance, and their seams are smoothed. */
static bool continues_part(const conversion *c, unsigned mesh) {
    const mesh_use *use = &c->uses[mesh];
    return use->previous != NO_MESH && c->uses[use->previous].count == use->count;
}

/* Makes the part that starts this list of meshes. */
static demo_part *make_part(conversion *c, const unsigned *meshes, unsigned count) {
    totals size = {0};
    unsigned end = 0;
    do {
        add_totals(&size, &c->uses[meshes[end++]].size, 1);
    } while (end < count && continues_part(c, meshes[end]));
    demo_part *part = &c->model.parts[c->model.part_count++];
    *part = allocate_part(c, &size);
    for (unsigned i = 0; i < end; i++) {
        add_mesh(c, part, meshes[i], &DEMO_IDENTITY);
    }
    return part;
}

static void place_part(conversion *c, const unsigned *meshes, unsigned count,
                       const demo_transform *t) {
    mesh_use *use = &c->uses[meshes[0]];
    use->part = use->part ? use->part : make_part(c, meshes, count);
    c->model.placements[c->model.placement_count++] =
        (demo_placement){*t, (uint32_t)(use->part - c->model.parts)};
}

/* ---- Nodes ---- */

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the scene's graph, which assimp recursed too. */
static void count_node(conversion *c, const struct aiNode *node) {
    if (!node) {
        demo_fail("cannot read %s: assimp makes no whole scene of it; save it as OBJ, PLY or glTF",
                  c->path);
    }
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        const unsigned index = node->mMeshes[i];
        const struct aiMesh *mesh = index < c->scene->mNumMeshes ? c->scene->mMeshes[index] : NULL;
        if (!mesh || (mesh->mNumVertices > 0 && !mesh->mVertices) ||
            mesh->mMaterialIndex >= c->model.material_count) {
            demo_fail("cannot read %s: it names a mesh or a material that it does not have",
                      c->path);
        }
        mesh_use *use = &c->uses[index];
        const uint32_t previous = i > 0 ? node->mMeshes[i - 1] : NO_MESH;
        if (use->count == 0) {
            *use = measure_mesh(c, mesh);
        }
        use->previous = use->count == 0 || use->previous == previous ? previous : NO_MESH;
        use->count++;
        c->all_points += mesh->mNumVertices;
    }
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        count_node(c, node->mChildren[i]);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_node(conversion *c, const struct aiNode *node, const demo_transform *outer) {
    const struct aiMatrix4x4 *own = &node->mTransformation;
    const demo_transform t = compose(outer, own);
    const size_t before = c->points_so_far;
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        const unsigned index = node->mMeshes[i];
        if (!is_in_part(c, index)) {
            add_mesh(c, &c->model.whole, index, &t);
        } else if (!continues_part(c, index)) {
            place_part(c, node->mMeshes + i, node->mNumMeshes - i, &t);
        }
        const struct aiMesh *mesh = c->scene->mMeshes[index];
        const float *points = (const float *)mesh->mVertices;
        c->points_so_far += mesh->mNumVertices;
        demo_extend(&c->extent, &t, points, mesh->mNumVertices, &c->uses[index].box);
        if (c->rounds_vertices) {
            note_offsets(c, t, points, mesh->mNumVertices, &c->uses[index].box);
        }
    }
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        add_node(c, node->mChildren[i], &t);
    }
    const size_t added = c->points_so_far - before;
    if (added > 0 && added < c->all_points) {
        const demo_box shift = {{own->a4, own->b4, own->c4}, {own->a4, own->b4, own->c4}};
        note_offsets(c, *outer, shift.min, 1, &shift);
    }
}

static void check_precision(const conversion *c) {
    double rounded = 0;
    for (int axis = 0; axis < 3; axis++) {
        rounded = fmax(rounded, fmax(-c->offsets.min[axis], c->offsets.max[axis]));
    }
    const double size = demo_extent_size(&c->extent);
    const double step = FLT_EPSILON * rounded;
    if (size > 0 && size < MIN_STEPS * step) {
        demo_fail("cannot read %s: it lies %.3g from the origin, where assimp rounds it to steps "
                  "of about %.1g; move it nearer, or save it as OBJ or PLY",
                  c->path, rounded, step);
    }
}

static void allocate_model(conversion *c) {
    totals whole = {0};
    size_t parts = 0;
    size_t placements = 0;
    for (unsigned i = 0; i < c->scene->mNumMeshes; i++) {
        if (!is_in_part(c, i)) {
            add_totals(&whole, &c->uses[i].size, c->uses[i].count);
        } else if (!continues_part(c, i)) {
            parts++;
            placements += c->uses[i].count;
        }
    }
    c->model.whole = allocate_part(c, &whole);
    c->model.parts = demo_array(parts, sizeof *c->model.parts);
    c->model.placements = demo_array(placements, sizeof *c->model.placements);
    c->model.materials = demo_array(c->model.material_count, sizeof *c->model.materials);
}

demo_model demo_import_scene(const char *path, const struct aiScene *scene, const double origin[3],
                             bool keeps_parts) {
    const span extension = span_extension(path);
    const bool is_gltf = span_is(extension, "gltf") || span_is(extension, "glb");
    const bool is_stl = span_is(extension, "stl");
    conversion c = {.path = path,
                    .scene = scene,
                    .keeps_parts = keeps_parts,
                    .is_gltf = is_gltf,
                    .rounds_vertices = !is_gltf && !is_stl && !span_is(extension, "obj"),
                    .uses = demo_array(scene->mNumMeshes, sizeof(mesh_use)),
                    .model = {.material_count = scene->mNumMaterials, .is_faceted = is_stl},
                    .extent = DEMO_NO_EXTENT,
                    .offsets = DEMO_NO_EXTENT};
    count_node(&c, scene->mRootNode);
    allocate_model(&c);
    for (unsigned i = 0; i < scene->mNumMaterials; i++) {
        c.model.materials[i] = read_material(scene->mMaterials[i]);
    }
    add_node(&c, scene->mRootNode,
             &(demo_transform){{{1, 0, 0, origin[0]}, {0, 1, 0, origin[1]}, {0, 0, 1, origin[2]}}});
    check_precision(&c);
    free(c.uses);
    return c.model;
}

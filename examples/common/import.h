/* The one place where the demos read a file. Any failure ends the program. */
#ifndef GPUPRIM_EXAMPLES_IMPORT_H
#define GPUPRIM_EXAMPLES_IMPORT_H

#include "model.h"
#include "point_file.h"
#include "text.h"

#include <stdbool.h>

struct aiScene;

typedef struct demo_part {
    point_file points;
    uint32_t *point_materials; /* null if every point has the first material */
} demo_part;

/* A file of any format. */
typedef struct demo_model {
    demo_part whole; /* with the transforms of the nodes applied */
    demo_material *materials;
    uint32_t material_count;
    bool repeats_points; /* a point may recur for each face or line that uses it */
    bool is_faceted;     /* each face is shaded flat */

    /* With `keeps_parts`, what the file uses more than once is here, and not in `whole`. */
    demo_part *parts;
    uint32_t part_count;
    demo_placement *placements;
    uint32_t placement_count;
} demo_model;

demo_model demo_import(const char *path, bool keeps_parts);
void demo_model_free(demo_model *model);

/* ---- import_text.c ---- */

/* An OBJ or text STL file rewritten in the one form that assimp reads correctly, with `origin`
 * subtracted from its vertices. */
typedef struct demo_tidy_text {
    char *bytes; /* for free() */
    size_t size;
    double origin[3];
} demo_tidy_text;

demo_tidy_text demo_tidy(const char *path, span text);

/* ---- import_files.c ---- */

/* Imports a file that is in memory with assimp. Returns null on failure. */
const struct aiScene *demo_import_bytes(const char *path, span bytes, unsigned steps);

/* ---- import_scene.c ---- */

/* Converts an assimp scene to a model, and adds `origin` to the positions. */
demo_model demo_import_scene(const char *path, const struct aiScene *scene, const double origin[3],
                             bool keeps_parts);

/* ---- import_faces.c ---- */

/* Splits the faces into triangles, which are three corners each. `positions` are the file's points
 * as floats. */
void demo_triangulate(const char *path, point_file *file, float (*positions)[3]);

#endif

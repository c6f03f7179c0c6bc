#include "import.h"

#include "check.h"
#include "whole_file.h"

#include <assimp/cimport.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void refuse(const char *path, const char *why) {
    int length = (int)strcspn(why, "\r\n");
    while (length > 0 && strchr(". ", why[length - 1])) {
        length--;
    }
    demo_fail("cannot read %s: %.*s", path, length, why);
}

/* Refuses a glTF file that requires these extensions. assimp would load it with wrong geometry. */
static void check_gltf_extensions(const char *path, whole_file file) {
    static const char *const unread[] = {"KHR_mesh_quantization", "EXT_meshopt_compression",
                                         "KHR_meshopt_compression", "EXT_mesh_gpu_instancing"};
    const size_t binary_header = 20;
    const bool is_binary = file.size > binary_header && strncmp(file.bytes, "glTF", 4) == 0;
    const char *list =
        strstr(file.bytes + (is_binary ? binary_header : 0), "\"extensionsRequired\"");
    for (size_t i = 0; list && i < sizeof unread / sizeof *unread; i++) {
        const char *name = strstr(list, unread[i]);
        if (name && name < list + strcspn(list, "]")) {
            char why[160];
            (void)snprintf(why, sizeof why,
                           "it requires the glTF extension %s, which assimp lacks; export it "
                           "without (gltfpack: -noq, and no -c or -mi)",
                           unread[i]);
            refuse(path, why);
        }
    }
}

/* assimp also says "No suitable reader" when it knows the format but rejects the file's start. */
static const char *why_not_imported(const char *path) {
    const char *why = aiGetErrorString();
    const char *extension = strrchr(path, '.');
    if (!strstr(why, "No suitable reader")) {
        return why;
    }
    return extension && aiIsExtensionSupported(extension)
               ? "it is damaged, cut short, or not what its extension says"
               : "its format is unknown. Points can be " POINT_FILE_FORMATS
                 ", and meshes PLY, OBJ, STL, glTF or what else assimp reads";
}

static bool needs_tidying(const char *path, span bytes) {
    const span extension = span_extension(path);
    const bool is_obj = span_is(extension, "obj");
    if (is_obj && (span_starts(bytes, "\xFF\xFE") || span_starts(bytes, "\xFE\xFF"))) {
        refuse(path, "it is UTF-16 text, and has to be saved as UTF-8");
    }
    /* A binary STL file has a zero byte in its count, or in its first face. */
    return is_obj || (span_is(extension, "stl") && !span_has(bytes, '\0'));
}

/* assimp is used only to parse. Its post-processing refuses point clouds, and crashes on some
 * cameras, bones and textures, none of which the demos use. */
static demo_model import_with_assimp(const char *path, whole_file file, const char *why_no_points,
                                     bool keeps_parts) {
    check_gltf_extensions(path, file);
    const span bytes = {file.bytes, file.size};
    const demo_tidy_text tidy =
        needs_tidying(path, bytes) ? demo_tidy(path, bytes) : (demo_tidy_text){0};
    const struct aiScene *scene =
        demo_import_bytes(path, tidy.bytes ? (span){tidy.bytes, tidy.size} : bytes, 0);
    free(tidy.bytes);
    if (!scene) {
        refuse(path, why_no_points[0] != '\0' ? why_no_points : why_not_imported(path));
    }
    const demo_model model = demo_import_scene(path, scene, tidy.origin, keeps_parts);
    aiReleaseImport(scene);
    return model;
}

demo_model demo_import(const char *path, bool keeps_parts) {
    const whole_file file = whole_file_read(path);
    if (file.error) {
        refuse(path, file.error);
    }
    demo_model model = {.material_count = 1};
    const point_file_status status =
        point_file_parse(path, file.bytes, file.size, &model.whole.points);
    if (status == POINT_FILE_BROKEN) {
        refuse(path, model.whole.points.message);
    }
    if (status == POINT_FILE_FOREIGN) {
        model = import_with_assimp(path, file, model.whole.points.message, keeps_parts);
    } else {
        model.repeats_points = model.whole.points.face_count > 0;
        model.materials = demo_array(1, sizeof *model.materials);
        *model.materials = (demo_material){.opacity = 1, .refractive_index = 1};
        memcpy(model.materials->diffuse, model.whole.points.face_colour, sizeof(float[3]));
    }
    free(file.bytes);
    return model;
}

static void free_part(demo_part *part) {
    point_file_free(&part->points);
    free(part->point_materials);
}

void demo_model_free(demo_model *model) {
    free_part(&model->whole);
    for (uint32_t i = 0; i < model->part_count; i++) {
        free_part(&model->parts[i]);
    }
    free(model->parts);
    free(model->placements);
    free(model->materials);
    *model = (demo_model){0};
}

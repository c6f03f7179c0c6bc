/* The GLSL modules, under a host's prefix. */
#include "compile/source.h"
#include "gl/host_state.h"

#include <ctype.h>

enum {
    LONGEST_NAME = 64,
    DEFAULT_MAX_K = 16,
    LARGEST_MAX_K = 256
};

static const char *module_path(gpuprim_module module) {
    switch (module) {
    case GPUPRIM_MODULE_GRID:
        return "modules/grid.glsl";
    case GPUPRIM_MODULE_POINT_TREE:
        return "modules/point_tree.glsl";
    case GPUPRIM_MODULE_RAY_TREE:
        return "modules/ray_tree.glsl";
    }
    return NULL;
}

/* GLSL reserves names that start with "gl_" or "GL_", or hold two underscores in a row. */
static bool is_usable_name(const char *name) {
    size_t length = strlen(name);
    for (size_t i = 0; i < length; i++) {
        if ((unsigned char)name[i] > 127 || !(isalnum((unsigned char)name[i]) || name[i] == '_')) {
            return false;
        }
    }
    bool reserved = (strncmp(name, "gl", 2) == 0 || strncmp(name, "GL", 2) == 0) &&
                    (name[2] == '_' || name[2] == '\0');
    return length > 0 && length <= LONGEST_NAME && !isdigit((unsigned char)name[0]) && !reserved &&
           !strstr(name, "__") && name[length - 1] != '_';
}

static void check_name(gp_call *call, const char *owner, const char *field, const char *name) {
    if (name && !is_usable_name(name)) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "%s%s is \"%.80s\"; it must be an unreserved GLSL identifier of at most %d "
                "characters that does not end in an underscore",
                owner, field, name, LONGEST_NAME);
    }
}

static void check_module(gp_call *call, const char *owner, const gpuprim_glsl_desc *desc) {
    uint32_t bindings = gp_gl_uint(&call->gp->gl, GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS);
    if (!module_path(desc->module)) {
        gp_fail(call, desc->module == 0 ? GPUPRIM_ERROR_MISSING : GPUPRIM_ERROR_VALUE,
                "%smodule is %d, which is no gpuprim_module", owner, (int)desc->module);
    }
    if (!desc->prefix) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "%sprefix is null", owner);
    }
    check_name(call, owner, "prefix", desc->prefix);
    check_name(call, owner, "accept", desc->accept);
    if (desc->binding >= bindings) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT, "%sbinding is %u, but this device has %u", owner,
                desc->binding, bindings);
    }
    if (desc->max_k > LARGEST_MAX_K) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "%smax_k is %u; it must be at most %d", owner,
                desc->max_k, LARGEST_MAX_K);
    }
    if (desc->accept && desc->module != GPUPRIM_MODULE_RAY_TREE) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "%saccept is set, but only the ray tree has that hook",
                owner);
    }
}

void gp_source_add_module(gp_source *source, const char *field, const gpuprim_glsl_desc *desc) {
    check_module(source->call, field, desc);
    if (!gp_ok(source->call)) {
        return;
    }
    gp_source_print(source, "#define %s_BINDING %u\n#define %s_MAX_K %u\n", desc->prefix,
                    desc->binding, desc->prefix, desc->max_k != 0 ? desc->max_k : DEFAULT_MAX_K);
    gp_source_print(source, "#define %s_impl_TAG %uu\n", desc->prefix, gp_object_tag(desc->module));
    if (desc->accept) {
        gp_source_print(source, "#define %s_ACCEPT %s\n", desc->prefix, desc->accept);
    }
    /* Files that two modules share are needed again under each prefix. */
    source->included.count = 0;
    source->prefix = desc->prefix;
    gp_source_include(source, module_path(desc->module));
    source->prefix = NULL;
}

/* The context's copy of the text, which takes it over from the source if it is new. */
static const char *keep_text(gp_source *source) {
    gp_list *modules = &source->call->gp->modules;
    char **texts = modules->items;
    for (uint32_t i = 0; i < modules->count; i++) {
        if (strcmp(texts[i], source->text) == 0) {
            return texts[i];
        }
    }
    char **added = gp_list_add(source->call, modules, sizeof *added);
    if (!added) {
        return NULL;
    }
    *added = source->text;
    source->text = NULL;
    return *added;
}

gpuprim_status gpuprim_glsl(gpuprim_context *gp, const gpuprim_glsl_desc *desc,
                            const char **out_text) {
    if (out_text) {
        *out_text = NULL;
    }
    gp_call *call = gp_begin(gp, "gpuprim_glsl", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    if (!out_text) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "out_text is null");
        return gp_end(call);
    }
    gp_source source = {.call = call};
    gp_source_add_module(&source, "", desc);
    if (gp_ok(call) && source.text) {
        *out_text = keep_text(&source);
    }
    gp_source_free(&source);
    return gp_end(call);
}

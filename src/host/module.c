#include "host/module.h"

#include "core/context.h"
#include "geometry/structure.h"
#include "host/group_module.h"

#include <ctype.h>

enum {
    LONGEST_NAME = 64,
    DEFAULT_MAX_K = 16
};

static const gp_module modules[] = {
    [GPUPRIM_MODULE_GRID] = {"grid", "modules/grid.glsl", false},
    [GPUPRIM_MODULE_POINT_TREE] = {"point tree", "modules/point_tree.glsl", false},
    [GPUPRIM_MODULE_RAY_TREE] = {"ray tree", "modules/ray_tree.glsl", true},
    [GPUPRIM_MODULE_BVH] = {"BVH", "modules/bvh.glsl", true},
    [GPUPRIM_MODULE_GROUP] = {"group module", "modules/group.glsl", false},
};

const gp_module *gp_module_of(gpuprim_module module) {
    return module != 0 && (size_t)module < sizeof modules / sizeof *modules ? &modules[module]
                                                                            : NULL;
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
    uint32_t bindings = gp_capabilities_of(call->gp->driver)->storage_bindings;
    const gp_module *module = gp_module_of(desc->module);
    if (!module) {
        gp_fail(call, desc->module == 0 ? GPUPRIM_ERROR_MISSING : GPUPRIM_ERROR_VALUE,
                "%smodule is %d, which is no gpuprim_module", owner, (int)desc->module);
    }
    if (!desc->prefix) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "%sprefix is null", owner);
    }
    check_name(call, owner, "prefix", desc->prefix);
    check_name(call, owner, "accept", desc->accept);
    check_name(call, owner, "accept_closest", desc->accept_closest);
    if (desc->binding >= bindings) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT, "%sbinding is %u, but this device has %u", owner,
                desc->binding, bindings);
    }
    if (desc->max_k > GPUPRIM_MAX_K) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "%smax_k is %u; it must be at most %d", owner,
                desc->max_k, GPUPRIM_MAX_K);
    }
    gp_check_group_size(call, owner, desc);
    if (desc->accept && module && !module->traces_rays) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "%saccept is set, but a %s has no such hook", owner,
                module->noun);
    }
    if (desc->accept_closest && module && desc->module != GPUPRIM_MODULE_BVH) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "%saccept_closest is set, but a %s has no such hook",
                owner, module->noun);
    }
}

void gp_include_under(gp_source *source, const char *prefix, const char *path) {
    source->prefix = prefix;
    gp_source_include(source, path);
    source->prefix = NULL;
    /* Files that two modules share are needed again under each prefix. */
    source->included.count = 0;
}

static void write_structure_settings(const gp_call *call, gp_source *source,
                                     const gpuprim_glsl_desc *desc) {
    const gp_dialect *dialect = &call->gp->cache.target.dialect;
    gp_source_print(source, "#define %s_impl_READONLY %s\n", desc->prefix, dialect->readonly);
    gp_source_print(source, "#define %s_BINDING %u\n#define %s_MAX_K %u\n", desc->prefix,
                    desc->binding, desc->prefix, desc->max_k != 0 ? desc->max_k : DEFAULT_MAX_K);
    gp_source_print(source, "#define %s_impl_LONGEST %u\n", desc->prefix,
                    gp_device_of(call)->tuning.nearest_a_round);
    gp_source_print(source, "#define %s_impl_TAG %uu\n", desc->prefix, GP_TAG_OF(desc->module));
    if (desc->accept) {
        gp_source_print(source, "#define %s_ACCEPT %s\n", desc->prefix, desc->accept);
    }
    if (desc->accept_closest) {
        gp_source_print(source, "#define %s_ACCEPT_CLOSEST %s\n", desc->prefix,
                        desc->accept_closest);
    }
    if (call->gp->cache.target.quirks.crashes_on_precise) {
        source->replaces_precise = true;
        gp_include_under(source, desc->prefix, "lib/rounded.glsl");
    }
}

void gp_add_module(gp_call *call, gp_source *source, const char *owner,
                   const gpuprim_glsl_desc *desc) {
    check_module(call, owner, desc);
    if (!gp_ok(call)) {
        return;
    }
    gp_enable_group_module(call, source, desc);
    gp_source_include(source, "host/module_start.glsl");
    if (desc->module == GPUPRIM_MODULE_GROUP) {
        gp_write_group_settings(call, source, desc);
    } else {
        write_structure_settings(call, source, desc);
    }
    gp_include_under(source, desc->prefix, gp_module_of(desc->module)->path);
}

/* Returns the context's copy of the source's text. A new text is moved from the source. */
static const char *keep_text(gpuprim_context *gp, gp_source *source) {
    char **texts = gp->module_texts.items;
    for (uint32_t i = 0; i < gp->module_texts.count; i++) {
        if (strcmp(texts[i], source->text) == 0) {
            return texts[i];
        }
    }
    char **added = gp_list_add(&gp->error, &gp->module_texts, sizeof *added);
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
    gp_call *call = gp_begin_with(gp, "gpuprim_glsl", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    if (!GP_REQUIRE(call, out_text)) {
        return gp_end(call);
    }
    gp_source source = {.error = &gp->error};
    gp_add_module(call, &source, "", desc);
    if (gp_ok(call) && source.text) {
        *out_text = keep_text(gp, &source);
    }
    gp_source_free(&source);
    return gp_end(call);
}

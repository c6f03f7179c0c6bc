#include "host/inspect.h"

#include "core/context.h"
#include "host/probes.h"
#include "host/tokens.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

/* The module whose block or uniform this is, or null. */
static const gpuprim_glsl_desc *module_of(const gpuprim_kernel_desc *desc,
                                          const gp_resource *resource) {
    for (uint32_t i = 0; i < desc->module_count; i++) {
        const char *prefix = desc->modules[i].prefix;
        if (strncmp(resource->name, prefix, strlen(prefix)) == 0 &&
            strncmp(resource->name + strlen(prefix), "_impl_", strlen("_impl_")) == 0) {
            return &desc->modules[i];
        }
    }
    return NULL;
}

static const gp_resource *find(gp_list resources, const gp_resource *like) {
    const gp_resource *all = resources.items;
    for (uint32_t i = 0; i < resources.count; i++) {
        if (all[i].kind == like->kind && strcmp(all[i].name, like->name) == 0) {
            return &all[i];
        }
    }
    return NULL;
}

/* Sets `used` for the storage blocks that Mesa overlooks, by linking a probe. A module's block
 * counts as used if the source mentions the module's prefix, which saves most probes. */
static void complete_uses(gp_call *call, const gpuprim_kernel_desc *desc, const char *text,
                          gp_list resources) {
    gp_resource *all = resources.items;
    bool doubtful = false;
    for (gp_resource *r = all; r && r < all + resources.count; r++) {
        const gpuprim_glsl_desc *module = module_of(desc, r);
        r->used = module ? gp_has_prefix(desc->source, module->prefix) : r->used;
        doubtful |= r->kind == GP_STORAGE_BLOCK && !r->used && !module;
    }
    if (doubtful && call->gp->cache.target.quirks.overlooks_used_blocks) {
        gp_list probed = gp_probe_uses(call, text);
        for (uint32_t i = 0; i < resources.count; i++) {
            const gp_resource *twin = find(probed, &all[i]);
            all[i].used |= twin && twin->used;
        }
        free(probed.items);
    }
}

static void check_uniforms(gp_call *call, const gpuprim_kernel_desc *desc, gp_list resources,
                           const gpuprim_kernel *kernel) {
    const gp_resource *all = resources.items;
    for (const gp_resource *r = all; r && r < all + resources.count; r++) {
        bool unset = r->kind == GP_PLAIN_UNIFORM && r->used && !r->has_value &&
                     !module_of(desc, r) && !gp_has_initial_value(desc->source, r->name);
        if (unset || r->kind == GP_SUBROUTINE_UNIFORM) {
            gp_fail(call, GPUPRIM_ERROR_VALUE,
                    "%s reads the uniform %s, which nothing can set, since the program is the "
                    "library's; pass the value in a GPUPRIM_PARAMS block",
                    kernel->name, r->name);
        }
    }
}

static bool is_used_at_zero(const gp_resource *r) {
    return r->used && r->binding == 0 &&
           (r->kind == GP_STORAGE_BLOCK || r->kind == GP_UNIFORM_BLOCK || r->kind == GP_SAMPLER ||
            r->kind == GP_IMAGE);
}

/* The name of something else that is at binding 0 with the resource, or null. */
static const char *neighbour_at_zero(gp_list resources, const gp_resource *r) {
    const gp_resource *all = resources.items;
    if (!is_used_at_zero(r)) {
        return NULL;
    }
    for (uint32_t i = 0; i < resources.count; i++) {
        if (&all[i] != r && all[i].kind == r->kind && is_used_at_zero(&all[i])) {
            return all[i].name;
        }
    }
    return r->count > 1 ? "the rest of its array" : NULL;
}

/* Refuses a resource that has no `binding`, and so shares binding 0 with another by accident. */
static void check_default_bindings(gp_call *call, const char *text, gp_list resources,
                                   const gpuprim_kernel *kernel) {
    const gp_resource *all = resources.items;
    gp_list probed = {0};
    bool has_probed = false;
    for (uint32_t i = 0; i < resources.count && gp_ok(call); i++) {
        const char *neighbour = neighbour_at_zero(resources, &all[i]);
        if (neighbour && !has_probed) {
            probed = gp_probe_bindings(call, text);
            has_probed = true;
        }
        const gp_resource *twin = neighbour ? find(probed, &all[i]) : NULL;
        if (twin && twin->binding == 0) {
            gp_fail(call, GPUPRIM_ERROR_VALUE,
                    "in %s, %s has no binding, so it is at 0 together with %s; give each a "
                    "layout(binding = N)",
                    kernel->name, all[i].name, neighbour);
        }
    }
    free(probed.items);
}

/* Whether the source has gpuprim_word other than with the plain number of another binding. The
 * uniforms alone do not tell: some drivers keep those of a function that is never called, and ANGLE
 * keeps those of all bindings if it is called for one. */
static bool may_call_word(const char *source, uint32_t binding) {
    for (gp_token t = gp_token_at(source); *t.start; t = gp_token_at(t.end)) {
        if (!gp_token_is(t, "gpuprim_word")) {
            continue;
        }
        const gp_token open = gp_token_at(t.end), first = gp_token_at(open.end);
        const bool is_number = *open.start == '(' && isdigit((unsigned char)*first.start) &&
                               *gp_token_at(first.end).start == ',';
        if (!is_number || strtoul(first.start, NULL, 0) == binding) {
            return true;
        }
    }
    return false;
}

static void list_blocks(const gpuprim_kernel_desc *desc, gp_list resources,
                        gpuprim_kernel *kernel) {
    const gp_resource *all = resources.items;
    for (const gp_resource *r = all; r && r < all + resources.count; r++) {
        if (!r->used || r->kind > GP_ATOMIC_COUNTER || module_of(desc, r)) {
            continue;
        }
        if (r->kind == GP_STORAGE_BLOCK && r->binding < GPUPRIM_MAX_BINDINGS) {
            gp_kernel_block *block = &kernel->blocks[r->binding];
            const int32_t *views = &kernel->takes.uniforms.arg_locations[GP_HOST_ARG_VIEWS];
            /* Two blocks at one binding give two layouts, so neither can be checked against. */
            block->elements = block->used ? (gp_elements){0} : r->elements;
            block->used = true;
            block->by_word = views[r->binding] >= 0 && may_call_word(desc->source, r->binding);
        } else if (kernel->unseen_count < GP_MAX_UNSEEN) {
            gp_host_block *unseen = &kernel->unseen[kernel->unseen_count++];
            *unseen = (gp_host_block){.kind = r->kind, .binding = r->binding};
            (void)snprintf(unseen->name, sizeof unseen->name, "%.63s", r->name);
        }
    }
}

/* Finds the used modules from the source, since drivers differ on dropping an unused block. */
static void list_modules(const gpuprim_kernel_desc *desc, gp_list resources,
                         gpuprim_kernel *kernel) {
    const gp_resource *all = resources.items;
    for (uint32_t i = 0; i < desc->module_count; i++) {
        const gpuprim_glsl_desc *module = &desc->modules[i];
        bool shared = false;
        for (const gp_resource *r = all; r && r < all + resources.count; r++) {
            shared |=
                r->kind == GP_STORAGE_BLOCK && r->binding == module->binding && !module_of(desc, r);
        }
        if (module->module != GPUPRIM_MODULE_GROUP && gp_has_prefix(desc->source, module->prefix)) {
            kernel->modules[kernel->module_count++] =
                (gp_kernel_module){i, module->module, module->binding, shared};
        }
    }
}

void gp_inspect_kernel(gp_call *call, const gpuprim_kernel_desc *desc, const char *text,
                       gp_list resources, gpuprim_kernel *kernel) {
    kernel->takes = gp_program_inspect(call->gp->driver, kernel->object.program, resources);
    uint32_t params_size = kernel->takes.uniforms.params_size;
    if (params_size > GPUPRIM_MAX_PARAMS_SIZE) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT,
                "the GPUPRIM_PARAMS block of %s has %u bytes; at most %d", kernel->name,
                params_size, GPUPRIM_MAX_PARAMS_SIZE);
    }
    check_uniforms(call, desc, resources, kernel);
    complete_uses(call, desc, text, resources);
    check_default_bindings(call, text, resources, kernel);
    list_blocks(desc, resources, kernel);
    list_modules(desc, resources, kernel);
    /* The source may match in dead code, and a driver may keep dead code, so require both signs. */
    if (kernel->takes.reads_rows) {
        const bool is_one_dimensional = kernel->takes.threads == kernel->takes.local_size[0];
        kernel->id_as_position = gp_find_id_as_position(desc->source, is_one_dimensional);
    }
}

void gp_check_compiler_survives(gp_call *call, const char *text, const char *name) {
    if (gp_ok(call) && call->gp->cache.target.quirks.crashes_on_precise &&
        gp_has_word(text, "precise") && gp_probe_writes_named_block(call, text) &&
        gp_probe_has_precise(call, text)) {
        gp_fail(
            call, GPUPRIM_ERROR_UNSUPPORTED,
            "%s has `precise` and writes to a block with an instance name, which together crash "
            "ANGLE's compiler; declare the block without an instance name",
            name);
    }
}

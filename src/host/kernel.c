#include "host/kernel.h"

#include "core/context.h"
#include "host/module.h"
#include "host/preamble.h"

#include <ctype.h>
#include <stdio.h>

static uint32_t compile(gp_call *call, const gpuprim_kernel_desc *desc, const char *name) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const char *text = desc->source + (strncmp(desc->source, byte_order_mark, 3) == 0 ? 3 : 0);
    gp_preamble head = gp_find_preamble(text);
    gp_source source = {.error = &call->gp->error};
    if (!head.has_version) {
        gp_source_print(&source, "%s", call->gp->cache.target.dialect.version);
    }
    gp_source_add(&source, name, 1, text, head.size);
    gp_suspend_macros(&source, &head, desc->modules, desc->module_count);
    source.prefix = "gpuprim";
    gp_source_include(&source, "host/kernel.glsl");
    source.prefix = NULL;
    for (uint32_t i = 0; i < desc->module_count; i++) {
        char field[32];
        (void)snprintf(field, sizeof field, "modules[%u].", i);
        gp_add_module(call, &source, field, &desc->modules[i]);
    }
    gp_resume_macros(&source, &head);
    gp_source_add(&source, name, head.lines + 1, text + head.size, strlen(text + head.size));
    gp_source_include(&source, "host/entry.glsl");
    return gp_compile(call->gp->driver, source, name);
}

/* By the text, since drivers differ on whether they drop a block that nothing uses. */
static bool mentions(const char *source, const char *prefix) {
    for (const char *at = strstr(source, prefix); at; at = strstr(at + 1, prefix)) {
        bool starts_word = at == source || !(isalnum((unsigned char)at[-1]) || at[-1] == '_');
        if (starts_word && at[strlen(prefix)] == '_') {
            return true;
        }
    }
    return false;
}

static void list_modules(const gp_driver *driver, const gpuprim_kernel_desc *desc,
                         gpuprim_kernel *kernel) {
    for (uint32_t i = 0; i < desc->module_count; i++) {
        const gpuprim_glsl_desc *module = &desc->modules[i];
        uint32_t modules_there = 0;
        for (uint32_t j = 0; j < desc->module_count; j++) {
            modules_there += desc->modules[j].binding == module->binding;
        }
        if (mentions(desc->source, module->prefix)) {
            bool shared = gp_program_blocks_at(driver, kernel->object.program, module->binding) >
                          modules_there;
            kernel->modules[kernel->module_count++] =
                (gp_kernel_module){i, module->module, module->binding, shared};
        }
    }
}

static void inspect(gp_call *call, const gpuprim_kernel_desc *desc, gpuprim_kernel *kernel) {
    gp_driver *driver = call->gp->driver;
    kernel->takes = gp_program_inspect(driver, kernel->object.program);
    uint32_t params_size = kernel->takes.uniforms.params_size;
    if (params_size > GPUPRIM_MAX_PARAMS_SIZE) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT,
                "the GPUPRIM_PARAMS block of %s has %u bytes; at most %d", kernel->name,
                params_size, GPUPRIM_MAX_PARAMS_SIZE);
    }
    if (params_size > 0) {
        gp_launch_reserve_params(driver);
    }
    list_modules(driver, desc, kernel);
}

/* Null after failing the call. */
static gpuprim_kernel *create(gp_call *call, const gpuprim_kernel_desc *desc) {
    gpuprim_kernel *kernel =
        gp_object_create(call, sizeof *kernel + desc->module_count * sizeof *kernel->modules);
    if (!kernel) {
        return NULL;
    }
    (void)snprintf(kernel->name, sizeof kernel->name, "%s", desc->name ? desc->name : "kernel");
    kernel->object.program = compile(call, desc, kernel->name);
    if (gp_ok(call)) {
        inspect(call, desc, kernel);
    }
    if (!gp_ok(call)) {
        gp_object_free(call, &kernel->object);
        return NULL;
    }
    return kernel;
}

gpuprim_status gpuprim_kernel_create(gpuprim_context *gp, const gpuprim_kernel_desc *desc,
                                     gpuprim_kernel **out_kernel) {
    if (out_kernel) {
        *out_kernel = NULL;
    }
    gp_call *call = gp_begin_with(gp, "gpuprim_kernel_create", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    if (!out_kernel || !desc->source || (desc->module_count > 0 && !desc->modules)) {
        const char *field = desc->source ? "modules" : "source";
        gp_fail(call, GPUPRIM_ERROR_MISSING, "%s is null", out_kernel ? field : "out_kernel");
        return gp_end(call);
    }
    *out_kernel = create(call, desc);
    return gp_end(call);
}

void gpuprim_kernel_destroy(gpuprim_context *gp, gpuprim_kernel *kernel) {
    gp_object_destroy(gp, "gpuprim_kernel_destroy", kernel);
}

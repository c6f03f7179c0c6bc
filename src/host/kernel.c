#include "host/kernel.h"

#include "compile/program.h"
#include "core/context.h"
#include "host/group_module.h"
#include "host/inspect.h"
#include "host/module.h"
#include "host/preamble.h"
#include "host/ray_kernel.h"
#include "host/tokens.h"

#include <stdio.h>
#include <stdlib.h>

/* Wraps the host's source in the library's text. A `fault_binding` of 0 omits the loop check. */
static gp_source write_text(gp_call *call, const gpuprim_kernel_desc *desc, const char *name,
                            uint32_t fault_binding) {
    gp_preamble head = gp_find_preamble(desc->source);
    gp_source source = {.error = &call->gp->error};
    if (!head.has_version) {
        gp_source_print(&source, "%s", call->gp->cache.target.dialect.version);
    }
    gp_source_add(&source, name, head.first_line, head.text, head.size);
    gp_suspend_macros(&source, &head, desc->modules, desc->module_count);
    gp_enable_ray_loop(call, &source, desc);
    for (uint32_t i = 0; i < desc->module_count; i++) {
        gp_enable_group_module(call, &source, &desc->modules[i]);
    }
    gp_source_print(&source, "#define gpuprim_host_CHECKS_GROUP_SIZE\n");
    /* The modules come first, since they may name an extension. */
    for (uint32_t i = 0; i < desc->module_count; i++) {
        char field[32];
        (void)snprintf(field, sizeof field, "modules[%u].", i);
        gp_add_module(call, &source, field, &desc->modules[i]);
    }
    gp_source_include(&source, "host/kernel.glsl");
    if (fault_binding != 0) {
        gp_source_print(
            &source, "#define gpuprim_host_FAULT_BINDING %u\n#define gpuprim_host_LOOP_CUT %uu\n",
            fault_binding, (unsigned)GPUPRIM_FAULT_LOOP_CUT);
        gp_include_under(&source, "gpuprim_host", "host/loops.glsl");
    }
    gp_add_ray_loop(call, &source, desc, name);
    gp_resume_macros(&source, &head);
    const char *body = head.text + head.size;
    gp_source_add(&source, name, head.next_line, body, strlen(body));
    gp_source_include(&source, "host/entry.glsl");
    return source;
}

/* Compiles the kernel's program, and returns the program's resources. */
static gp_list compile(gp_call *call, const gpuprim_kernel_desc *desc, uint32_t fault_binding,
                       gpuprim_kernel *kernel) {
    const gp_driver *driver = call->gp->driver;
    gp_source source = write_text(call, desc, kernel->name, fault_binding);
    gp_check_compiler_survives(call, source.text, kernel->name);
    kernel->object.program = gp_compile(driver, source, kernel->name);
    return gp_ok(call) ? gp_program_resources(driver, kernel->object.program) : (gp_list){0};
}

static bool may_have_loops_cut(const gp_call *call, const gpuprim_kernel_desc *desc) {
    return call->gp->cache.target.quirks.cuts_long_loops &&
           (desc->module_count > 0 || gp_has_word(desc->source, "for") ||
            gp_has_word(desc->source, "while"));
}

static void build(gp_call *call, const gpuprim_kernel_desc *desc, gpuprim_kernel *kernel) {
    gp_driver *driver = call->gp->driver;
    const uint32_t bindings = gp_capabilities_of(driver)->storage_bindings;
    uint32_t fault_binding = may_have_loops_cut(call, desc) ? bindings - 1 : 0;
    gp_list resources = compile(call, desc, fault_binding, kernel);
    uint32_t spare = gp_free_binding(resources, GP_STORAGE_BLOCK, bindings);
    if (spare < fault_binding) {
        /* The host's kernel uses that binding too. Compile again with a free one, since OpenGL ES
         * cannot rebind a storage block after linking. */
        fault_binding = spare;
        free(resources.items);
        gp_program_delete(driver, kernel->object.program);
        resources = compile(call, desc, fault_binding, kernel);
    }
    gp_source whole = write_text(call, desc, kernel->name, fault_binding);
    if (gp_ok(call)) {
        gp_inspect_kernel(call, desc, whole.text, resources, kernel);
        kernel->takes.uniforms.fault_binding = fault_binding;
        gp_check_group_modules(call, desc, kernel->name, kernel->takes.threads);
    }
    if (gp_ok(call) && kernel->takes.uniforms.params_size > 0) {
        gp_launch_reserve_params(driver);
    }
    gp_source_free(&whole);
    free(resources.items);
}

static gpuprim_kernel *create(gp_call *call, const gpuprim_kernel_desc *desc) {
    gpuprim_kernel *kernel =
        gp_object_create(call, sizeof *kernel + desc->module_count * sizeof *kernel->modules);
    if (!kernel) {
        return NULL;
    }
    (void)snprintf(kernel->name, sizeof kernel->name, "%s", desc->name ? desc->name : "kernel");
    build(call, desc, kernel);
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

/* Compiles a host's compute shader for the public dispatcher. */
#include "compile/program.h"
#include "host/preamble.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PARAMS_RING_SIZE = 65536,
    UNIFORM_BINDINGS = 36 /* the fewest that any driver has */
};

static GLuint compile(gp_call *call, const gpuprim_kernel_desc *desc, const char *name) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const char *text = desc->source + (strncmp(desc->source, byte_order_mark, 3) == 0 ? 3 : 0);
    gp_preamble head = gp_find_preamble(text);
    gp_source source = {.call = call};
    if (!head.has_version) {
        gp_source_print(&source, "#version 430\n");
    }
    gp_source_add(&source, name, 1, text, head.size);
    gp_suspend_macros(&source, &head, desc->modules, desc->module_count);
    gp_source_include(&source, "host/kernel.glsl");
    for (uint32_t i = 0; i < desc->module_count; i++) {
        char field[32];
        (void)snprintf(field, sizeof field, "modules[%u].", i);
        gp_source_add_module(&source, field, &desc->modules[i]);
    }
    gp_resume_macros(&source, &head);
    gp_source_add(&source, name, head.lines + 1, text + head.size, strlen(text + head.size));
    gp_source_include(&source, "host/entry.glsl");
    GLuint program = gp_compile(&source, name);
    gp_source_free(&source);
    return program;
}

static uint32_t block_property(const GladGLContext *gl, GLuint program, GLenum kind, GLuint index,
                               GLenum property) {
    GLint value = 0;
    gl->GetProgramResourceiv(program, kind, index, 1, &property, 1, NULL, &value);
    return (uint32_t)value;
}

/* A bit for each binding below 64 that has a block or, with `surely_used`, one that the driver says
 * the code refers to. Mesa overlooks some references. */
static uint64_t bindings_of(const GladGLContext *gl, GLuint program, GLenum kind,
                            bool surely_used) {
    GLint blocks = 0;
    gl->GetProgramInterfaceiv(program, kind, GL_ACTIVE_RESOURCES, &blocks);
    uint64_t mask = 0;
    for (GLuint i = 0; i < (GLuint)blocks; i++) {
        uint32_t binding = block_property(gl, program, kind, i, GL_BUFFER_BINDING);
        if (binding < 64 && (!surely_used || block_property(gl, program, kind, i,
                                                            GL_REFERENCED_BY_COMPUTE_SHADER))) {
            mask |= UINT64_C(1) << binding;
        }
    }
    return mask;
}

/* Puts the library's two uniform blocks at bindings that the kernel leaves free. */
static void place_uniform_blocks(const GladGLContext *gl, gpuprim_kernel *kernel) {
    static const char *const names[GP_UNIFORM_BLOCKS] = {
        [GP_COUNT_BLOCK] = "gpuprim_count_block", [GP_PARAMS_BLOCK] = "gpuprim_params_block"};
    uint64_t taken = bindings_of(gl, kernel->program, GL_UNIFORM_BLOCK, false);
    GLuint binding = UNIFORM_BINDINGS;
    for (uint32_t i = 0; i < GP_UNIFORM_BLOCKS; i++) {
        do {
            binding--;
        } while (binding > 0 && (taken >> binding & 1));
        kernel->block_bindings[i] = binding;
        GLuint index = gl->GetProgramResourceIndex(kernel->program, GL_UNIFORM_BLOCK, names[i]);
        if (index == GL_INVALID_INDEX) {
            continue;
        }
        gl->UniformBlockBinding(kernel->program, index, binding);
        if (i == GP_PARAMS_BLOCK) {
            kernel->params_size =
                block_property(gl, kernel->program, GL_UNIFORM_BLOCK, index, GL_BUFFER_DATA_SIZE);
        }
    }
}

static uint32_t storage_blocks_at(const GladGLContext *gl, GLuint program, uint32_t binding) {
    const GLenum kind = GL_SHADER_STORAGE_BLOCK;
    GLint blocks = 0;
    gl->GetProgramInterfaceiv(program, kind, GL_ACTIVE_RESOURCES, &blocks);
    uint32_t count = 0;
    for (GLuint i = 0; i < (GLuint)blocks; i++) {
        count += block_property(gl, program, kind, i, GL_BUFFER_BINDING) == binding;
    }
    return count;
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

static void list_modules(const GladGLContext *gl, const gpuprim_kernel_desc *desc,
                         gpuprim_kernel *kernel) {
    for (uint32_t i = 0; i < desc->module_count; i++) {
        const gpuprim_glsl_desc *module = &desc->modules[i];
        uint32_t modules_there = 0;
        for (uint32_t j = 0; j < desc->module_count; j++) {
            modules_there += desc->modules[j].binding == module->binding;
        }
        if (mentions(desc->source, module->prefix)) {
            bool shared = storage_blocks_at(gl, kernel->program, module->binding) > modules_there;
            kernel->modules[kernel->module_count++] =
                (gp_kernel_module){i, module->module, module->binding, shared};
        }
    }
}

static void inspect(gp_call *call, gpuprim_kernel *kernel) {
    const GladGLContext *gl = &call->gp->gl;
    GLint size[3] = {1, 1, 1};
    gl->GetProgramiv(kernel->program, GL_COMPUTE_WORK_GROUP_SIZE, size);
    kernel->threads = (uint32_t)(size[0] * size[1] * size[2]);
    kernel->args_location = gl->GetUniformLocation(kernel->program, "gpuprim_args");
    kernel->storage_mask = (uint8_t)bindings_of(gl, kernel->program, GL_SHADER_STORAGE_BLOCK, true);
    place_uniform_blocks(gl, kernel);
    if (kernel->params_size > GPUPRIM_MAX_PARAMS_SIZE) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT,
                "the GPUPRIM_PARAMS block of %s has %u bytes; at most %d", kernel->name,
                kernel->params_size, GPUPRIM_MAX_PARAMS_SIZE);
    }
    if (kernel->params_size > 0) {
        gp_storage_reserve(call, &call->gp->params_ring, PARAMS_RING_SIZE, "gpuprim params");
    }
}

gpuprim_status gpuprim_kernel_create(gpuprim_context *gp, const gpuprim_kernel_desc *desc,
                                     gpuprim_kernel **out_kernel) {
    if (out_kernel) {
        *out_kernel = NULL;
    }
    gp_call *call = gp_begin(gp, "gpuprim_kernel_create", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    if (!out_kernel || !desc->source || (desc->module_count > 0 && !desc->modules)) {
        const char *field = desc->source ? "modules" : "source";
        gp_fail(call, GPUPRIM_ERROR_MISSING, "%s is null", out_kernel ? field : "out_kernel");
        return gp_end(call);
    }
    gpuprim_kernel *kernel =
        calloc(1, sizeof *kernel + desc->module_count * sizeof *kernel->modules);
    if (!kernel) {
        gp_fail(call, GPUPRIM_ERROR_MEMORY, "out of host memory");
        return gp_end(call);
    }
    kernel->owner = gp;
    (void)snprintf(kernel->name, sizeof kernel->name, "%s", desc->name ? desc->name : "kernel");
    kernel->program = compile(call, desc, kernel->name);
    if (gp_ok(call)) {
        inspect(call, kernel);
        list_modules(&gp->gl, desc, kernel);
    }
    if (gp_ok(call)) {
        *out_kernel = kernel;
    } else {
        gp->gl.DeleteProgram(kernel->program);
        free(kernel);
    }
    return gp_end(call);
}

void gpuprim_kernel_destroy(gpuprim_context *gp, gpuprim_kernel *kernel) {
    if (!gp || !kernel || gp_refuse_inner_call(kernel->owner, "gpuprim_kernel_destroy")) {
        return;
    }
    gp_call *call = gp_begin(kernel->owner, "gpuprim_kernel_destroy", kernel);
    if (call) {
        call->gp->gl.DeleteProgram(kernel->program);
        (void)gp_end(call);
    }
    free(kernel);
}

/* Compiles a host's compute shader for the public dispatcher. */
#include "core/program.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    PARAMS_RING_SIZE = 65536,
    UNIFORM_BINDINGS = 36 /* the fewest that any driver has */
};

/* The leading preprocessor lines of a shader, which the library's declarations must follow. */
typedef struct header {
    size_t size;
    uint32_t lines;
    bool has_version;
} header;

static const char *skip_blanks_and_comments(const char *at) {
    for (;;) {
        at += strspn(at, " \t\r\n");
        if (strncmp(at, "//", 2) == 0) {
            at += strcspn(at, "\n");
        } else if (strncmp(at, "/*", 2) == 0 && strstr(at + 2, "*/")) {
            at = strstr(at + 2, "*/") + 2;
        } else {
            return at;
        }
    }
}

/* Backslashes and block comments carry a directive on to further lines. */
static const char *skip_directive(const char *at) {
    while (*at && *at != '\n') {
        if (strncmp(at, "//", 2) == 0) {
            at += strcspn(at, "\n");
        } else if (strncmp(at, "/*", 2) == 0 && strstr(at + 2, "*/")) {
            at = strstr(at + 2, "*/") + 2;
        } else if (strncmp(at, "\\\r\n", 3) == 0) {
            at += 3;
        } else {
            at += strncmp(at, "\\\n", 2) == 0 ? 2 : 1;
        }
    }
    return at + (*at == '\n');
}

static header find_header(const char *text) {
    header found = {0};
    int depth = 0;
    for (const char *at = skip_blanks_and_comments(text); *at == '#';) {
        const char *word = at + 1 + strspn(at + 1, " \t");
        found.has_version |= strncmp(word, "version", 7) == 0;
        depth += (strncmp(word, "if", 2) == 0) - (strncmp(word, "endif", 5) == 0);
        at = skip_directive(word);
        found.size = depth == 0 ? (size_t)(at - text) : found.size;
        at = skip_blanks_and_comments(at);
    }
    for (size_t i = 0; i < found.size; i++) {
        found.lines += text[i] == '\n';
    }
    return found;
}

static GLuint compile(gp_call *call, const gpuprim_kernel_desc *desc, const char *name) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const char *text = desc->source + (strncmp(desc->source, byte_order_mark, 3) == 0 ? 3 : 0);
    header head = find_header(text);
    gp_source source = {.call = call};
    if (!head.has_version) {
        gp_source_print(&source, "#version 430\n");
    }
    gp_source_add(&source, name, 1, text, head.size);
    gp_source_include(&source, "core/host_kernel.glsl");
    for (uint32_t i = 0; i < desc->module_count; i++) {
        char field[32];
        (void)snprintf(field, sizeof field, "modules[%u].", i);
        gp_source_add_module(&source, field, &desc->modules[i]);
    }
    gp_source_add(&source, name, head.lines + 1, text + head.size, strlen(text + head.size));
    gp_source_include(&source, "core/host_entry.glsl");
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
        return GPUPRIM_ERROR_MISSING;
    }
    if (!out_kernel || !desc->source || (desc->module_count > 0 && !desc->modules)) {
        const char *field = desc->source ? "modules" : "source";
        gp_fail(call, GPUPRIM_ERROR_MISSING, "%s is null", out_kernel ? field : "out_kernel");
        return gp_end(call);
    }
    gpuprim_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel) {
        gp_fail(call, GPUPRIM_ERROR_MEMORY, "out of host memory");
        return gp_end(call);
    }
    kernel->owner = gp;
    (void)snprintf(kernel->name, sizeof kernel->name, "%s", desc->name ? desc->name : "kernel");
    kernel->program = compile(call, desc, kernel->name);
    if (gp_ok(call)) {
        inspect(call, kernel);
    }
    if (gp_ok(call)) {
        *out_kernel = kernel;
    } else {
        gpuprim_kernel_destroy(gp, kernel);
    }
    return gp_end(call);
}

void gpuprim_kernel_destroy(gpuprim_context *gp, gpuprim_kernel *kernel) {
    if (gp && kernel) {
        gp->gl.DeleteProgram(kernel->program);
        free(kernel);
    }
}

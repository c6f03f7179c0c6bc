#include "compile/program.h"

#include <stdlib.h>

/* Everything that the text of a variant depends on, as bytes. */
typedef struct gp_key {
    char bytes[2048];
    size_t size; /* past the array if the key did not fit */
} gp_key;

typedef struct gp_program {
    char *key;
    size_t key_size;
    GLuint program;
} gp_program;

static void report(const gp_source *source, const char *name, const char *verb, const char *log) {
    char explained[1536];
    gp_source_explain(source, log, explained, sizeof explained);
    gp_fail(source->call, GPUPRIM_ERROR_COMPILE, "%s failed to %s: %s", name, verb, explained);
}

GLuint gp_compile(const gp_source *source, const char *name) {
    if (!gp_ok(source->call)) {
        return 0;
    }
    const GladGLContext *gl = &source->call->gp->gl;
    GLuint shader = gl->CreateShader(GL_COMPUTE_SHADER);
    GLuint program = gl->CreateProgram();
    char log[1536] = "";
    GLint done = GL_FALSE;
    const char *text = source->text;
    gl->ShaderSource(shader, 1, &text, NULL);
    gl->CompileShader(shader);
    gl->GetShaderiv(shader, GL_COMPILE_STATUS, &done);
    if (done) {
        gl->AttachShader(program, shader);
        gl->LinkProgram(program);
        gl->DetachShader(program, shader);
        gl->GetProgramiv(program, GL_LINK_STATUS, &done);
        if (!done) {
            gl->GetProgramInfoLog(program, sizeof log, NULL, log);
            report(source, name, "link", log);
        }
    } else {
        gl->GetShaderInfoLog(shader, sizeof log, NULL, log);
        report(source, name, "compile", log);
    }
    gl->DeleteShader(shader);
    if (!done) {
        gl->DeleteProgram(program);
        return 0;
    }
    gl->ObjectLabel(GL_PROGRAM, program, -1, name);
    return program;
}

static void key_add(gp_key *key, const void *bytes, size_t size) {
    if (key->size + size <= sizeof key->bytes) {
        memcpy(key->bytes + key->size, bytes, size);
    }
    key->size += size;
}

static void key_add_name(gp_key *key, const char *name) {
    key_add(key, name, strlen(name) + 1);
}

static void make_key(gp_key *key, const gp_pass *pass, const gp_layout *layouts) {
    const uint32_t shape[] = {pass->threads, pass->tile, pass->indirect.buffer != 0};
    key->size = 0;
    key_add_name(key, pass->shader);
    key_add(key, shape, sizeof shape);
    for (uint32_t i = 0; i < GP_MAX_DEFINES && pass->defines[i].name; i++) {
        key_add_name(key, pass->defines[i].name);
        key_add(key, &pass->defines[i].value, sizeof(uint32_t));
    }
    for (uint32_t i = 0; i < GP_MAX_BUFFERS && pass->buffers[i].name; i++) {
        key_add_name(key, pass->buffers[i].name);
        key_add(key, &layouts[i], sizeof *layouts);
    }
    for (uint32_t i = 0; i < GP_MAX_PARAMS && pass->params[i].name; i++) {
        key_add_name(key, pass->params[i].name);
    }
}

static GLuint remember(gp_call *call, const gp_key *key, GLuint program) {
    char *bytes = malloc(key->size);
    gp_program *entry = bytes ? gp_list_add(call, &call->gp->programs, sizeof *entry) : NULL;
    if (!entry) {
        gp_fail(call, GPUPRIM_ERROR_MEMORY, "out of host memory");
        free(bytes);
        call->gp->gl.DeleteProgram(program);
        return 0;
    }
    *entry = (gp_program){memcpy(bytes, key->bytes, key->size), key->size, program};
    return program;
}

GLuint gp_program_for(gp_call *call, const gp_pass *pass) {
    gp_layout layouts[GP_MAX_BUFFERS];
    gp_choose_layouts(pass, layouts);
    gp_key key;
    make_key(&key, pass, layouts);
    if (key.size > sizeof key.bytes) {
        gp_fail(call, GPUPRIM_ERROR_COMPILE, "the names in pass %s are too long", pass->name);
        return 0;
    }
    const gp_program *programs = call->gp->programs.items;
    for (uint32_t i = 0; i < call->gp->programs.count; i++) {
        if (programs[i].key_size == key.size && memcmp(programs[i].key, key.bytes, key.size) == 0) {
            return programs[i].program;
        }
    }
    gp_source source = {.call = call};
    gp_write_variant(&source, pass, layouts);
    GLuint program = gp_compile(&source, pass->shader);
    gp_source_free(&source);
    return program != 0 ? remember(call, &key, program) : 0;
}

void gp_programs_delete(const gpuprim_context *gp) {
    const gp_program *programs = gp->programs.items;
    for (uint32_t i = 0; i < gp->programs.count; i++) {
        gp->gl.DeleteProgram(programs[i].program);
    }
}

void gp_programs_free(gpuprim_context *gp) {
    const gp_program *programs = gp->programs.items;
    for (uint32_t i = 0; i < gp->programs.count; i++) {
        free(programs[i].key);
    }
    free(gp->programs.items);
}

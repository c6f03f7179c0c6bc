#include "compile/interface.h"

#include "gl/table.h"

#include <stdio.h>
#include <string.h>

enum {
    UNIFORM_BINDINGS = 36 /* the fewest that any driver has */
};

/* One of a program's lists of resources, such as GL_UNIFORM. */
typedef struct listing {
    const GladGLContext *gl;
    GLuint program;
    GLenum kind;
    GLuint count;
} listing;

static listing listing_of(const GladGLContext *gl, GLuint program, GLenum kind) {
    GLint count = 0;
    gl->GetProgramInterfaceiv(program, kind, GL_ACTIVE_RESOURCES, &count);
    return (listing){gl, program, kind, (GLuint)count};
}

/* GL's -1 for "none" comes out as GL_INVALID_INDEX. */
static uint32_t property(listing list, GLuint index, GLenum name) {
    GLint value = 0;
    list.gl->GetProgramResourceiv(list.program, list.kind, index, 1, &name, 1, NULL, &value);
    return (uint32_t)value;
}

/* ---- Types ---- */

static bool within(GLenum type, GLenum first, GLenum last) {
    return type >= first && type <= last;
}

static gp_resource_kind kind_of(GLenum type) {
    const GLenum external = 0x8D66, external_yuv = 0x8BE7; /* from two OpenGL ES extensions */
    bool sampler =
        within(type, GL_SAMPLER_1D, GL_SAMPLER_2D_RECT_SHADOW) ||
        within(type, GL_SAMPLER_1D_ARRAY, GL_SAMPLER_CUBE_SHADOW) ||
        within(type, GL_INT_SAMPLER_1D, GL_UNSIGNED_INT_SAMPLER_BUFFER) ||
        within(type, GL_SAMPLER_CUBE_MAP_ARRAY, GL_UNSIGNED_INT_SAMPLER_CUBE_MAP_ARRAY) ||
        within(type, GL_SAMPLER_2D_MULTISAMPLE, GL_UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE_ARRAY) ||
        type == external || type == external_yuv;
    if (sampler) {
        return GP_SAMPLER;
    }
    if (within(type, GL_IMAGE_1D, GL_UNSIGNED_INT_IMAGE_2D_MULTISAMPLE_ARRAY)) {
        return GP_IMAGE;
    }
    return type == GL_UNSIGNED_INT_ATOMIC_COUNTER ? GP_ATOMIC_COUNTER : GP_PLAIN_UNIFORM;
}

/* The index of a uniform's block, or GL_INVALID_INDEX. NVIDIA gives one for atomic counters too. */
static GLuint block_of(listing uniforms, GLuint index) {
    return kind_of(property(uniforms, index, GL_TYPE)) == GP_ATOMIC_COUNTER
               ? GL_INVALID_INDEX
               : property(uniforms, index, GL_BLOCK_INDEX);
}

/* A vector is one column. */
typedef struct shape {
    uint32_t columns, rows, component_size;
} shape;

static shape shape_of(GLenum type) {
    const GLenum int64 = 0x140E, int64_vec2 = 0x8FE9, uint64_vec2 = 0x8FF5; /* from an extension */
    /* GL's enums are consecutive for a type's vectors, its square matrices, and its others. */
    const struct {
        GLenum first;
        uint32_t component_size;
    } vectors[] = {{GL_FLOAT_VEC2, 4}, {GL_INT_VEC2, 4},    {GL_UNSIGNED_INT_VEC2, 4},
                   {GL_BOOL_VEC2, 4},  {GL_DOUBLE_VEC2, 8}, {int64_vec2, 8},
                   {uint64_vec2, 8}};
    static const uint32_t oblongs[6][2] = {{2, 3}, {2, 4}, {3, 2}, {3, 4}, {4, 2}, {4, 3}};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) {
        if (type - vectors[i].first < 3) {
            return (shape){1, 2 + type - vectors[i].first, vectors[i].component_size};
        }
    }
    bool doubles = within(type, GL_DOUBLE_MAT2, GL_DOUBLE_MAT4x3);
    uint32_t square = type - (doubles ? GL_DOUBLE_MAT2 : GL_FLOAT_MAT2);
    uint32_t oblong = type - (doubles ? GL_DOUBLE_MAT2x3 : GL_FLOAT_MAT2x3);
    if (square < 3) {
        return (shape){2 + square, 2 + square, doubles ? 8 : 4};
    }
    if (oblong < 6) {
        return (shape){oblongs[oblong][0], oblongs[oblong][1], doubles ? 8 : 4};
    }
    return (shape){1, 1, type == GL_DOUBLE || within(type, int64, int64 + 1) ? 8 : 4};
}

/* The bytes that a block's member spans. For an array, only the first element counts. */
static uint32_t span_of(listing members, GLuint index) {
    shape s = shape_of(property(members, index, GL_TYPE));
    if (s.columns == 1) {
        return s.rows * s.component_size;
    }
    bool by_rows = property(members, index, GL_IS_ROW_MAJOR);
    return ((by_rows ? s.rows : s.columns) - 1) * property(members, index, GL_MATRIX_STRIDE) +
           (by_rows ? s.columns : s.rows) * s.component_size;
}

/* ---- Resources ---- */

/* Appends the resource and returns it. Returns null if it is the library's own, or on an error. */
static gp_resource *add(gp_error *error, gp_list *resources, listing list, GLuint index,
                        gp_resource_kind kind) {
    static const char own[] = "gpuprim_host_";
    gp_resource found = {.kind = kind, .used = true, .count = 1};
    list.gl->GetProgramResourceName(list.program, list.kind, index, sizeof found.name, NULL,
                                    found.name);
    gp_resource *added = strncmp(found.name, own, strlen(own)) != 0
                             ? gp_list_add(error, resources, sizeof *added)
                             : NULL;
    if (added) {
        *added = found;
    }
    return added;
}

static gp_elements elements_of(listing variables, GLuint block) {
    for (GLuint i = 0; i < variables.count; i++) {
        if (property(variables, i, GL_BLOCK_INDEX) != block ||
            property(variables, i, GL_OFFSET) != 0) {
            continue;
        }
        /* Drivers differ on whether an array of a basic type counts as a top-level array. */
        uint32_t stride = 0;
        if (property(variables, i, GL_TOP_LEVEL_ARRAY_SIZE) == 0) {
            stride = property(variables, i, GL_TOP_LEVEL_ARRAY_STRIDE);
        }
        if (stride == 0 && property(variables, i, GL_ARRAY_SIZE) == 0) {
            stride = property(variables, i, GL_ARRAY_STRIDE);
        }
        return (gp_elements){stride, stride == span_of(variables, i)};
    }
    return (gp_elements){0};
}

static void add_blocks(const gp_driver *driver, gp_list *resources, listing blocks,
                       gp_resource_kind kind) {
    for (GLuint i = 0; i < blocks.count; i++) {
        gp_resource *block = add(driver->error, resources, blocks, i, kind);
        if (!block) {
            continue;
        }
        block->binding = property(blocks, i, GL_BUFFER_BINDING);
        block->used = property(blocks, i, GL_REFERENCED_BY_COMPUTE_SHADER);
        if (kind == GP_STORAGE_BLOCK) {
            block->elements =
                elements_of(listing_of(blocks.gl, blocks.program, GL_BUFFER_VARIABLE), i);
        }
    }
}

static void describe_uniform(listing uniforms, GLuint index, gp_resource *uniform) {
    const GladGLContext *gl = uniforms.gl;
    GLint location = (GLint)property(uniforms, index, GL_LOCATION);
    if (location < 0) {
        uniform->used = false; /* one of the driver's own */
    } else if (uniform->kind == GP_PLAIN_UNIFORM) {
        GLfloat values[16] = {0};
        gl->GetUniformfv(uniforms.program, location, values);
        for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
            uniform->has_value |= values[i] != 0;
        }
    } else {
        GLint unit = 0;
        gl->GetUniformiv(uniforms.program, location, &unit);
        uniform->binding = (uint32_t)unit;
        uniform->count = property(uniforms, index, GL_ARRAY_SIZE);
    }
}

/* Adds one resource for each buffer of atomic counters, named after one of its counters. */
static void add_counters(const gp_driver *driver, gp_list *resources, listing uniforms) {
    listing buffers = listing_of(uniforms.gl, uniforms.program, GL_ATOMIC_COUNTER_BUFFER);
    for (GLuint i = 0; i < buffers.count; i++) {
        gp_resource *counter = add(driver->error, resources, uniforms,
                                   property(buffers, i, GL_ACTIVE_VARIABLES), GP_ATOMIC_COUNTER);
        if (counter) {
            counter->binding = property(buffers, i, GL_BUFFER_BINDING);
            counter->used = property(buffers, i, GL_REFERENCED_BY_COMPUTE_SHADER);
        }
    }
}

gp_list gp_program_resources(const gp_driver *driver, uint32_t program) {
    const GladGLContext *gl = &driver->gl;
    gp_list resources = {0};
    add_blocks(driver, &resources, listing_of(gl, program, GL_SHADER_STORAGE_BLOCK),
               GP_STORAGE_BLOCK);
    add_blocks(driver, &resources, listing_of(gl, program, GL_UNIFORM_BLOCK), GP_UNIFORM_BLOCK);
    listing uniforms = listing_of(gl, program, GL_UNIFORM);
    add_counters(driver, &resources, uniforms);
    for (GLuint i = 0; i < uniforms.count; i++) {
        gp_resource_kind kind = kind_of(property(uniforms, i, GL_TYPE));
        if (kind != GP_ATOMIC_COUNTER && block_of(uniforms, i) == GL_INVALID_INDEX) {
            gp_resource *uniform = add(driver->error, &resources, uniforms, i, kind);
            if (uniform) {
                describe_uniform(uniforms, i, uniform);
            }
        }
    }
    if (!driver->has.es) {
        listing choices = listing_of(gl, program, GL_COMPUTE_SUBROUTINE_UNIFORM);
        for (GLuint i = 0; i < choices.count; i++) {
            if (property(choices, i, GL_NUM_COMPATIBLE_SUBROUTINES) > 1) {
                add(driver->error, &resources, choices, i, GP_SUBROUTINE_UNIFORM);
            }
        }
    }
    return resources;
}

bool gp_host_has_buffer(const gp_driver *driver, gp_resource_kind kind, uint32_t binding) {
    static const GLenum bindings[] = {[GP_STORAGE_BLOCK] = GL_SHADER_STORAGE_BUFFER_BINDING,
                                      [GP_UNIFORM_BLOCK] = GL_UNIFORM_BUFFER_BINDING,
                                      [GP_ATOMIC_COUNTER] = GL_ATOMIC_COUNTER_BUFFER_BINDING};
    GLint buffer = 0;
    driver->gl.GetIntegeri_v(bindings[kind], binding, &buffer);
    return buffer != 0;
}

static bool is_taken(gp_list resources, gp_resource_kind kind, uint32_t binding) {
    const gp_resource *all = resources.items;
    for (uint32_t i = 0; i < resources.count; i++) {
        if (all[i].kind == kind && all[i].binding == binding) {
            return true;
        }
    }
    return false;
}

uint32_t gp_free_binding(gp_list resources, gp_resource_kind kind, uint32_t limit) {
    do {
        limit--;
    } while (limit > 0 && is_taken(resources, kind, limit));
    return limit;
}

/* ---- The library's own uniforms ---- */

/* Binds a uniform block and returns its index, or GL_INVALID_INDEX if the program lacks it. */
static GLuint place_block(const GladGLContext *gl, GLuint program, const char *name,
                          GLuint binding) {
    GLuint index = gl->GetProgramResourceIndex(program, GL_UNIFORM_BLOCK, name);
    if (index != GL_INVALID_INDEX) {
        gl->UniformBlockBinding(program, index, binding);
    }
    return index;
}

static void measure_params(const GladGLContext *gl, GLuint program, GLuint block,
                           gp_interface *takes) {
    takes->uniforms.params_size =
        property(listing_of(gl, program, GL_UNIFORM_BLOCK), block, GL_BUFFER_DATA_SIZE);
    listing members = listing_of(gl, program, GL_UNIFORM);
    for (GLuint i = 0; i < members.count; i++) {
        if (block_of(members, i) != block) {
            continue;
        }
        uint32_t further = gp_max(property(members, i, GL_ARRAY_SIZE), 1) - 1;
        uint32_t end = property(members, i, GL_OFFSET) +
                       further * property(members, i, GL_ARRAY_STRIDE) + span_of(members, i);
        if (end > takes->params_end) {
            static const char scope[] = "gpuprim_host_params_block.";
            char name[sizeof scope - 1 + sizeof takes->last_param] = "";
            gl->GetProgramResourceName(program, GL_UNIFORM, i, sizeof name, NULL, name);
            (void)snprintf(takes->last_param, sizeof takes->last_param, "%.63s",
                           strncmp(name, scope, strlen(scope)) == 0 ? name + strlen(scope) : name);
            takes->params_end = end;
        }
    }
}

gp_interface gp_program_inspect(const gp_driver *driver, uint32_t program, gp_list resources) {
    const GladGLContext *gl = &driver->gl;
    GLint size[3] = {1, 1, 1};
    gl->GetProgramiv(program, GL_COMPUTE_WORK_GROUP_SIZE, size);
    gp_interface takes = {.threads = (uint32_t)(size[0] * size[1] * size[2]),
                          .reads_rows = gl->GetUniformLocation(program, "gpuprim_host_row") >= 0};
    memcpy(takes.local_size, size, sizeof size);
    takes.runs_ray_loop = gl->GetUniformLocation(program, "gpuprim_host_ray_loop") >= 0;
    gp_host_uniforms *uniforms = &takes.uniforms;
    for (int i = 0; i < GP_HOST_ARG_PAIRS; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "gpuprim_host_arg%d", i);
        uniforms->arg_locations[i] = gl->GetUniformLocation(program, name);
    }
    uniforms->count_binding = gp_free_binding(resources, GP_UNIFORM_BLOCK, UNIFORM_BINDINGS);
    uniforms->params_binding =
        gp_free_binding(resources, GP_UNIFORM_BLOCK, uniforms->count_binding);
    place_block(gl, program, "gpuprim_host_count_block", uniforms->count_binding);
    GLuint params = place_block(gl, program, "gpuprim_host_params_block", uniforms->params_binding);
    if (params != GL_INVALID_INDEX) {
        measure_params(gl, program, params, &takes);
    }
    return takes;
}

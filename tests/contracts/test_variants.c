/* The kernels of GPUs that are not here. The GL table poses as one, and every operation is prepared
 * on it. scripts/check-shaders then validates the text that the library wrote. */
#include "harness/strict.h"
#include "operations.h"

#include <glad/gl.h>

#include <string.h>

typedef struct pose {
    const char *vendor;
    bool khr_subgroups; /* if so the device cannot compile the kernels, and nothing is run */
    uint32_t lanes;
    GLint shared_size;
} pose;

static pose current;

static const GLubyte *GLAD_API_PTR posed_string(GLenum name) {
    bool posed = name == GL_VENDOR || name == GL_RENDERER;
    return posed ? (const GLubyte *)current.vendor : glGetString(name);
}

static const GLubyte *GLAD_API_PTR posed_extension(GLenum name, GLuint index) {
    return index == 0 ? (const GLubyte *)"GL_KHR_shader_subgroup" : glGetStringi(name, index);
}

static void GLAD_API_PTR posed_integer(GLenum name, GLint *value) {
    if (name == GL_SUBGROUP_SUPPORTED_STAGES_KHR || name == GL_SUBGROUP_SUPPORTED_FEATURES_KHR) {
        *value = 0xFF;
    } else if (name == GL_MAX_COMPUTE_SHARED_MEMORY_SIZE) {
        *value = current.shared_size;
    } else {
        glGetIntegerv(name, value);
    }
}

static void GLAD_API_PTR save_and_compile_another(GLuint shader) {
    strict_save_source(shader);
    const char *empty = "#version 430\nlayout(local_size_x = 1) in;\nvoid main() {}\n";
    glShaderSource(shader, 1, &empty, NULL);
    glCompileShader(shader);
}

static void GLAD_API_PTR skip_uniform(GLint location, GLsizei count, const GLuint *values) {
    (void)location, (void)count, (void)values;
}

static void GLAD_API_PTR skip_indirect(GLintptr offset) {
    (void)offset;
}

/* The library reads its probe's answer here, and afterwards only the fault mask. */
static void GLAD_API_PTR read_lanes(GLenum target, GLintptr offset, GLsizeiptr size, void *data) {
    (void)target, (void)offset;
    assert_int_equal(size, sizeof current.lanes);
    memcpy(data, &current.lanes, sizeof current.lanes);
}

static gpuprim_proc posed_table(const char *name) {
    static const struct {
        const char *name;
        gpuprim_proc proc;
    } hooks[] = {{"glGetString", (gpuprim_proc)posed_string},
                 {"glGetIntegerv", (gpuprim_proc)posed_integer},
                 {"glGetStringi", (gpuprim_proc)posed_extension},
                 {"glCompileShader", (gpuprim_proc)save_and_compile_another},
                 {"glUniform4uiv", (gpuprim_proc)skip_uniform},
                 {"glDispatchComputeIndirect", (gpuprim_proc)skip_indirect},
                 {"glGetBufferSubData", (gpuprim_proc)read_lanes}};
    size_t count = current.khr_subgroups ? sizeof hooks / sizeof *hooks : 2;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(name, hooks[i].name) == 0) {
            return hooks[i].proc;
        }
    }
    return strict_get_proc_address(name);
}

static gpuprim_context *pose_as(test_env *env, pose p) {
    current = p;
    gpuprim_context_desc desc = env->desc;
    desc.get_proc_address = posed_table;
    desc.limits.block_size = 0;
    gpuprim_context *gp = test_context(env, &desc);
    current.lanes = 0;
    return gp;
}

static void prepare_every_operation(test_env *env, gpuprim_context *gp, operation_options options) {
    assert_ok(env, gpuprim_set_prepare_mode(gp, true));
    for (size_t index = 0; index < operation_count(); index++) {
        operation *op = operation_begin(env, gp, index, options);
        assert_ok(env, operation_run(op));
        operation_end(op);
        test_release(env);
    }
}

/* The real compiler sees these, and refuses a kernel with more shared memory than it has. The
 * name keeps the tuned path, and so little shared memory rules out NVIDIA's own tuning. */
static void the_tuning_for_unknown_gpus_links(void **state) {
    gpuprim_context *gp = pose_as(*state, (pose){"NVIDIA", .shared_size = 32768});
    prepare_every_operation(*state, gp, (operation_options){.size = 50000});
}

static void gpus_with_khr_subgroups_prepare_every_operation(void **state) {
    test_env *env = *state;
    const pose poses[] = {{"NVIDIA", true, 32, 49152}, {"Unknown", true, 64, 32768}};
    for (size_t i = 0; i < sizeof poses / sizeof *poses; i++) {
        gpuprim_context *gp = pose_as(env, poses[i]);
        gpuprim_info info;
        assert_ok(env, gpuprim_get_info(gp, &info));
        assert_int_equal(info.subgroup_size, env->desc.portable ? 0 : poses[i].lanes);
        if (info.tuned) {
            prepare_every_operation(env, gp, (operation_options){.size = 50000});
            prepare_every_operation(env, gp, (operation_options){300, true, true});
        }
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tuning_for_unknown_gpus_links),
        cmocka_unit_test(gpus_with_khr_subgroups_prepare_every_operation),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}

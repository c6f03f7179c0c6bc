/* Drivers whose subgroups are not what the probe saw, or may not be. */
#include "harness/strict.h"
#include "operations.h"

#include <glad/gl.h>

#include <string.h>

static const char *vendor;
static uint32_t claimed_lanes; /* if not 0, the next read gives this */

static const GLubyte *GLAD_API_PTR posed_string(GLenum name) {
    bool posed = vendor && (name == GL_VENDOR || name == GL_RENDERER);
    return posed ? (const GLubyte *)vendor : glGetString(name);
}

static const GLubyte *GLAD_API_PTR all_but_khr_subgroups(GLenum name, GLuint index) {
    const GLubyte *text = glGetStringi(name, index);
    return strcmp((const char *)text, "GL_KHR_shader_subgroup") == 0
               ? (const GLubyte *)"GL_EXT_nothing"
               : text;
}

static void GLAD_API_PTR read_or_claim(GLenum target, GLintptr offset, GLsizeiptr size,
                                       void *data) {
    glGetBufferSubData(target, offset, size, data);
    if (claimed_lanes != 0) {
        memcpy(data, &claimed_lanes, sizeof claimed_lanes);
        claimed_lanes = 0;
    }
}

static gpuprim_proc posed_driver(const char *name) {
    return strcmp(name, "glGetString") == 0          ? (gpuprim_proc)posed_string
           : strcmp(name, "glGetBufferSubData") == 0 ? (gpuprim_proc)read_or_claim
                                                     : strict_get_proc_address(name);
}

static gpuprim_proc posed_driver_with_ballots_only(const char *name) {
    return strcmp(name, "glGetStringi") == 0 ? (gpuprim_proc)all_but_khr_subgroups
                                             : posed_driver(name);
}

static gpuprim_context *pose_as(test_env *env, const char *name, gpuprim_get_proc_address loader,
                                gpuprim_info *out_info) {
    vendor = name;
    gpuprim_context_desc desc = env->desc;
    desc.get_proc_address = loader;
    gpuprim_context *gp = test_context(env, &desc);
    claimed_lanes = 0;
    assert_ok(env, gpuprim_get_info(gp, out_info));
    return gp;
}

static void a_width_that_is_not_promised_means_the_portable_path(void **state) {
    gpuprim_info info;
    pose_as(*state, "AMD Radeon RX 6800 (radeonsi, navi21)", posed_driver_with_ballots_only, &info);
    assert_false(info.tuned);
    pose_as(*state, "zink (Intel(R) Arc(tm) A770 Graphics)", posed_driver, &info);
    assert_false(info.tuned);
}

/* Every kernel is compiled anew for the wrong width, which is slow on a CPU. So there only
 * these operations run. */
static bool is_sampled(const char *name) {
    const char *const parts[] = {"scan GPUPRIM_U32", "compact", "SORT_RADIX", "trace", "bfs 0"};
    bool found = false;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        found |= strstr(name, parts[i]) != NULL;
    }
    return found;
}

/* The probe's answer is forged, so all later kernels are compiled for teams of the wrong width. */
static void with_the_wrong_width_each_operation_is_right_or_faults(void **state) {
    test_env *env = *state;
    if (!env->info.tuned) {
        return;
    }
    const operation_options options = {.size = 20000};
    const uint32_t real = env->info.subgroup_size;
    claimed_lanes = real < 64 ? 2 * real : real / 2;
    gpuprim_info info;
    /* NVIDIA's own tuning does without the check. */
    gpuprim_context *gp = pose_as(env, env->software ? NULL : "Unknown", posed_driver, &info);
    assert_true(info.tuned && info.subgroup_size != real);

    uint32_t faulted = 0;
    for (size_t index = 0; index < operation_count(); index++) {
        if (env->software && !is_sampled(operation_name(index))) {
            continue;
        }
        operation *op = operation_begin(env, gp, index, options);
        gpuprim_status status = operation_run(op);
        uint32_t faults = 0;
        assert_ok(env, gpuprim_faults_read(gp, &faults));
        assert_ok(env, gpuprim_faults_clear(gp));
        if (faults & GPUPRIM_FAULT_SUBGROUP_WIDTH) {
            faulted++;
            assert_int_equal(status, op->blocks ? GPUPRIM_ERROR_STATE : GPUPRIM_OK);
        } else {
            operation *reference = operation_begin(env, env->gp, index, options);
            assert_ok(env, operation_run(reference));
            if (status != GPUPRIM_OK || operation_digest(op) != operation_digest(reference)) {
                fail_msg("%s is wrong, with no fault", op->name);
            }
            operation_end(reference);
        }
        operation_end(op);
        test_release(env);
    }
    assert_true(faulted > 0);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_width_that_is_not_promised_means_the_portable_path),
        cmocka_unit_test(with_the_wrong_width_each_operation_is_right_or_faults),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}

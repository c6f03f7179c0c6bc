/* Every operation refuses every kind of bad view and count, names the field, and runs nothing. */
#include "harness/strict.h"
#include "operations.h"

#include <glad/gl.h>

#include <string.h>

static const operation_options small = {.size = 300, .gpu_counts = true};

static bool is_view(const operation_field *field) {
    return field->kind == FIELD_INPUT || field->kind == FIELD_OUTPUT;
}

/* Runs the operation with the field set to `value`, then puts the field back. */
static gpuprim_status run_with(const operation *op, const operation_field *field, const void *value,
                               size_t size) {
    unsigned char original[sizeof(gpuprim_view)];
    memcpy(original, field->address, size);
    memcpy(field->address, value, size);
    uint64_t dispatches = strict_dispatch_count();
    test_forget_messages(op->env);
    gpuprim_status status = operation_run(op);
    memcpy(field->address, original, size);
    if (status != GPUPRIM_OK) {
        assert_int_equal(strict_dispatch_count(), dispatches);
    }
    return status;
}

static void expect(const operation *op, gpuprim_status got, gpuprim_status expected,
                   const operation_field *field) {
    if (got != expected) {
        print_error("%s, with a bad %s\n", op->name, field->name);
    }
    test_check_status(op->env, got, expected, field->name, __FILE__, __LINE__);
}

static void refuse_view(const operation *op, const operation_field *field, gpuprim_status status,
                        gpuprim_view view) {
    expect(op, run_with(op, field, &view, sizeof view), status, field);
}

static void refuse_count(const operation *op, const operation_field *field, gpuprim_status status,
                         gpuprim_count count) {
    expect(op, run_with(op, field, &count, sizeof count), status, field);
}

static void check_view_field(const operation *op, const operation_field *f) {
    test_env *env = op->env;
    const gpuprim_view good = *(gpuprim_view *)f->address;
    const uint32_t buffer = good.buffer;
    size_t odd = 1 + rng_below(&env->rng, 3);
    size_t one_word_too_far = good.offset + 256 + 4; /* the guard after a view is 256 bytes */

    refuse_view(op, f, GPUPRIM_ERROR_BUFFER, (gpuprim_view){0x7FFFFFF0, 0, 0});
    refuse_view(op, f, GPUPRIM_ERROR_BUFFER, (gpuprim_view){0xFFFFFFFF, 0, 0});
    refuse_view(op, f, GPUPRIM_ERROR_ALIGNMENT, (gpuprim_view){buffer, odd, 0});
    refuse_view(op, f, GPUPRIM_ERROR_RANGE, (gpuprim_view){buffer, one_word_too_far, 0});
    refuse_view(op, f, GPUPRIM_ERROR_RANGE, (gpuprim_view){buffer, SIZE_MAX - 3, 0});
    refuse_view(op, f, GPUPRIM_ERROR_RANGE, (gpuprim_view){buffer, SIZE_MAX / 2 + 1, 0});
    if (f->items > 1) {
        refuse_view(op, f, GPUPRIM_ERROR_ALIGNMENT, (gpuprim_view){buffer, 0, f->size + odd});
        refuse_view(op, f, GPUPRIM_ERROR_LIMIT, (gpuprim_view){buffer, 0, SIZE_MAX - 3});
    }
    if (f->items > 1 && f->size > 4) {
        refuse_view(op, f, GPUPRIM_ERROR_VALUE, (gpuprim_view){buffer, 0, f->size - 4});
    }

    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glMapBufferRange(GL_ARRAY_BUFFER, 0, 4, GL_MAP_READ_BIT);
    gpuprim_status status = run_with(op, f, &good, sizeof good);
    glUnmapBuffer(GL_ARRAY_BUFFER);
    expect(op, status, GPUPRIM_ERROR_MAPPED, f);
}

static void check_count_field(const operation *op, const operation_field *f) {
    const gpuprim_count good = *(gpuprim_count *)f->address;
    refuse_count(op, f, GPUPRIM_ERROR_MISSING, (gpuprim_count){0, good.buffer, good.offset});
    refuse_count(op, f, GPUPRIM_ERROR_BUFFER, (gpuprim_count){good.max, 0x7FFFFFF0, 0});
    refuse_count(op, f, GPUPRIM_ERROR_ALIGNMENT, (gpuprim_count){good.max, good.buffer, 2});
    refuse_count(op, f, GPUPRIM_ERROR_RANGE, (gpuprim_count){good.max, good.buffer, 4096});
    refuse_count(op, f, GPUPRIM_ERROR_RANGE, (gpuprim_count){good.max, good.buffer, SIZE_MAX - 3});

    /* A host's kernel is exempt, since the dispatcher's bindings have counts of their own. */
    const uint32_t too_many[] = {good.max + 100, 0x40000000u + good.max, 0xFFFFFFFFu};
    for (size_t i = 0; i < 3 && !op->kernel; i++) {
        gpuprim_count count = {.max = too_many[i]};
        gpuprim_status status = run_with(op, f, &count, sizeof count);
        if (status != GPUPRIM_ERROR_RANGE && status != GPUPRIM_ERROR_LIMIT) {
            fail_msg("%s with %s.max = %u: %s", op->name, f->name, count.max,
                     gpuprim_status_text(status));
        }
    }
}

/* Moves the two views into one buffer, the output a word into the other or level with it. */
static void check_overlap(const operation *op, const operation_field *output,
                          const operation_field *other, GLuint arena) {
    gpuprim_view *other_view = other->address;
    const gpuprim_view original = *other_view;
    size_t shift = other->items * other->size > 4 ? 4 : 0;
    bool may_be_one_word = shift == 0 && strcmp(output->name, "out_count") == 0;
    if (!may_be_one_word) {
        *other_view = (gpuprim_view){.buffer = arena};
        refuse_view(op, output, GPUPRIM_ERROR_OVERLAP, (gpuprim_view){arena, shift, 0});
        assert_non_null(strstr(gpuprim_error_message(op->gp), other->name));
        *other_view = original;
    }
}

static void bad_views_and_counts_are_refused(void **state) {
    test_env *env = *state;
    for (size_t index = 0; index < operation_count(); index++) {
        operation *op = operation_begin(env, env->gp, index, small);
        GLuint arena = test_view(env, NULL, 16384, 4).buffer;
        uint64_t before = operation_digest(op);
        const operation_field *end = op->fields + op->field_count;
        for (const operation_field *f = op->fields; f < end; f++) {
            if (is_view(f)) {
                check_view_field(op, f);
            } else if (f->kind == FIELD_COUNT) {
                check_count_field(op, f);
            }
            for (const operation_field *other = op->fields; other < end; other++) {
                if (f->kind == FIELD_OUTPUT && is_view(other) && other != f) {
                    check_overlap(op, f, other, arena);
                }
            }
        }
        assert_int_equal(op->call(NULL, op->desc), GPUPRIM_ERROR_MISSING);
        assert_error(env, GPUPRIM_ERROR_MISSING, "descriptor", op->call(op->gp, NULL));
        assert_true(operation_digest(op) == before);
        operation_end(op);
        test_release(env);
    }
}

/* As integers, and as floats: the largest, infinities, NaN, -0 and -1. Only a size_t has room for
 * the last ones. */
static const uint64_t awkward[] = {0,          1,           5,           33,
                                   257,        0x40000000,  0x7F7FFFFF,  0x7F800000,
                                   0x7FC00000, 0x80000000,  0xBF800000,  0xFF800000,
                                   0xFFFFFFFF, 0x100000000, 0x100000004, UINT64_MAX - 3};
#define AWKWARD_NUMBERS (sizeof awkward / sizeof *awkward)

/* Gives a number an awkward value, and makes a view absent or a count 0. */
static void spoil(const operation_field *f, uint64_t number) {
    if (f->kind == FIELD_NUMBER) {
        field_set_number(f, number);
    } else {
        memset(f->address, 0, is_view(f) ? sizeof(gpuprim_view) : sizeof(gpuprim_count));
    }
}

/* Each family's tests say whether such a call is valid. Here it must either succeed with no
 * message, or name itself and blame its arguments. It must never crash or break a limit. */
static void run_spoiled(const operation *op, const void *good_desc, const char *what) {
    test_forget_messages(op->env);
    gpuprim_status status = operation_run(op);
    memcpy(op->desc, good_desc, op->desc_size);
    const char *message = gpuprim_error_message(op->gp);
    bool blames_arguments = status >= GPUPRIM_ERROR_MISSING && status <= GPUPRIM_ERROR_LIMIT &&
                            strncmp(message, "gpuprim_", strlen("gpuprim_")) == 0;
    if (status == GPUPRIM_OK ? *message != '\0' : !blames_arguments) {
        fail_msg("%s with an awkward %s: %s (%s)", op->name, what, gpuprim_status_text(status),
                 message);
    }
    const char *violation = strict_checkpoint();
    if (violation) {
        fail_msg("%s with an awkward %s: %s", op->name, what, violation);
    }
}

static void absent_views_and_awkward_numbers_do_no_harm(void **state) {
    test_env *env = *state;
    for (size_t index = 0; index < operation_count(); index++) {
        operation *op = operation_begin(env, env->gp, index, small);
        const void *good = memcpy(test_array(env, 1, op->desc_size), op->desc, op->desc_size);
        assert_ok(env, gpuprim_set_prepare_mode(env->gp, true));
        for (const operation_field *f = op->fields; f < op->fields + op->field_count; f++) {
            for (size_t i = 0; i < (f->kind == FIELD_NUMBER ? AWKWARD_NUMBERS : 1); i++) {
                spoil(f, awkward[i]);
                run_spoiled(op, good, f->name);
            }
        }
        for (uint32_t round = 0; op->field_count > 0 && round < 10 * env->effort; round++) {
            for (int i = 0; i < 3; i++) {
                const operation_field *f = &op->fields[rng_u32(&env->rng) % op->field_count];
                spoil(f, awkward[rng_below(&env->rng, AWKWARD_NUMBERS)]);
            }
            run_spoiled(op, good, "set of fields");
        }
        assert_ok(env, gpuprim_set_prepare_mode(env->gp, false));
        operation_end(op);
        test_release(env);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_views_and_counts_are_refused),
        cmocka_unit_test(absent_views_and_awkward_numbers_do_no_harm),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}

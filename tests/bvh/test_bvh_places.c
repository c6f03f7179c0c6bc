/* The places of instances and of the copies of meshes in one buffer, through random histories: the
 * list changes, meshes grow, the GPU drops builds, and a block is too small. */
#include "bvh_models.h"
#include "dropping.h"

#include <math.h>
#include <string.h>

enum {
    MESHES = 4,
    LONGEST_LIST = 6,
    STEPS = 25 /* of one history. Later, nothing grows any more */
};

typedef struct history {
    test_env *env;
    bvh_model meshes[MESHES];
    uint32_t list[LONGEST_LIST]; /* MESHES stands for null */
    uint32_t length;
    bvh_model held; /* what the buffer should hold */
    uint32_t count; /* of the last build, even if it was dropped */
    bool outdated;  /* whether it was */
} history;

static uint32_t below(const history *h, uint32_t bound) {
    return rng_below(&h->env->rng, bound);
}

static test_env droppable(test_env *env, size_t block_size) {
    test_env own = *env;
    own.desc.get_proc_address = dropping_loader(env->desc.get_proc_address);
    own.desc.limits.block_size = block_size != 0 ? block_size : own.desc.limits.block_size;
    own.gp = test_context(env, &own.desc);
    return own;
}

static void build(test_env *env, const gpuprim_bvh_build_desc *desc) {
    assert_ok(env, gpuprim_bvh_build(env->gp, desc));
}

static gpuprim_bvh_build_desc next_mesh(history *h, bvh_model *mesh, uint32_t count) {
    model_replace_items(mesh, model_scatter(h->env, TRIANGLE_ITEMS, count));
    return model_build_desc(h->env, mesh);
}

static void rebuild_mesh(history *h, uint32_t index, uint32_t count) {
    const gpuprim_bvh_build_desc desc = next_mesh(h, &h->meshes[index], count);
    build(h->env, &desc);
}

/* Instances of the meshes as they are now. */
static bvh_model next_instances(history *h, uint32_t count) {
    bvh_model *list = test_array(h->env, h->length, sizeof *list);
    for (uint32_t i = 0; i < h->length; i++) {
        list[i] = h->list[i] < MESHES ? h->meshes[h->list[i]] : (bvh_model){0};
    }
    bvh_model model = model_instances(h->env, count, list, h->length);
    model.bvh = h->held.bvh;
    return model;
}

static gpuprim_status update(history *h, uint32_t count, bool refit, bool dropped) {
    bvh_model model = next_instances(h, count);
    gpuprim_bvh_build_desc desc = model_build_desc(h->env, &model);
    desc.refit = refit;
    drop_dispatches(dropped);
    const gpuprim_status status = gpuprim_bvh_build(h->env->gp, &desc);
    drop_dispatches(false);
    if (status == GPUPRIM_OK) {
        h->held = dropped ? h->held : model;
        h->count = count;
        h->outdated = refit ? h->outdated : dropped;
    }
    return status;
}

static history begin_history(test_env *env) {
    history h = {env, .length = 1};
    for (uint32_t i = 0; i < MESHES; i++) {
        rebuild_mesh(&h, i, 1 + below(&h, 20));
    }
    assert_ok(env, update(&h, 1, false, false));
    return h;
}

static void end_history(history *h) {
    models_destroy(h->env, h->meshes, MESHES);
    models_destroy(h->env, &h->held, 1);
    test_release(h->env);
}

static void change_meshes(history *h, uint32_t step) {
    if (below(h, 2) == 0) {
        rebuild_mesh(h, below(h, MESHES), 1 + below(h, 20 * step + 1));
    }
    h->length = below(h, 3) == 0 ? 1 + below(h, LONGEST_LIST) : h->length;
    h->list[below(h, LONGEST_LIST)] = below(h, MESHES + 1);
}

static uint32_t some_count(const history *h, uint32_t step) {
    return below(h, 3) == 0 ? h->count : 1 + below(h, 8 * step + 1);
}

/* The info of an outdated BVH has the max of the dropped build, so this looks only at the buffer.
 */
static void validate(const history *h) {
    gpuprim_bvh_info info;
    const uint32_t *words = model_download(h->env, &h->held, &info);
    const bvh_report report = bvh_validate(words, info.size, &h->held, NULL);
    if (report.broken) {
        fail_msg("%u instances, at row %u: %s", h->held.count, report.row, report.broken);
    }
}

static bool is_empty(const history *h) {
    const gpuprim_bvh_info info = model_info(h->env, &h->held);
    return test_read_word(h->env, (gpuprim_view){info.count.buffer, info.count.offset, 0}) == 0;
}

/* A refit after a dropped build has the older build's instances if those are in the same place, and
 * otherwise none. */
static void judge_outdated_refit(history *h, uint32_t older_count) {
    const bool emptied = is_empty(h);
    assert_int_equal(test_take_faults(h->env),
                     emptied || older_count != h->count ? GPUPRIM_FAULT_COUNT_CHANGED : 0);
    bvh_model *held = &h->held;
    const bvh_model given = *held;
    *held = next_instances(h, emptied ? 0 : older_count);
    for (uint32_t i = 0; i < held->count; i++) {
        model_item(held, i)[0] = NAN;
        if (i < given.count) {
            memcpy(model_item(held, i), model_item(&given, i), sizeof(float[12]));
            held->mesh_indices[i] = given.mesh_indices[i];
        }
    }
}

static void live_through_histories(test_env *env, bool may_not_fit) {
    uint32_t refusals = 0, emptied = 0;
    for (uint32_t round = 0; round < 12 * env->effort; round++) {
        history h = begin_history(env);
        for (uint32_t step = 0; step < STEPS; step++) {
            change_meshes(&h, step);
            const bool refit = below(&h, 2) == 0, dropped = below(&h, 3) == 0;
            const uint32_t older_count = h.held.count;
            const gpuprim_status status =
                update(&h, refit ? h.count : some_count(&h, step), refit, dropped);
            assert_true(status == GPUPRIM_OK || (may_not_fit && status == GPUPRIM_ERROR_LIMIT));
            refusals += status != GPUPRIM_OK;
            if (status == GPUPRIM_OK && refit && !dropped && h.outdated) {
                judge_outdated_refit(&h, older_count);
            }
            emptied += h.held.count == 0;
            if (h.held.count > 0) {
                validate(&h);
            } else {
                assert_true(is_empty(&h));
                const float *bounds = test_read(env, model_info(env, &h.held).bounds, 6, 4);
                assert_true(bounds[0] == INFINITY && bounds[5] == -INFINITY);
            }
        }
        end_history(&h);
    }
    assert_true(emptied > 0 && (refusals > 0) == may_not_fit);
}

static void dropped_builds_leave_the_old_contents_and_spoil_no_later_one(void **state) {
    test_env env = droppable(*state, 0);
    live_through_histories(&env, false);
}

static void so_do_builds_that_a_block_is_too_small_for(void **state) {
    test_env env = droppable(*state, 1 << 17);
    live_through_histories(&env, true);
}

/* The two builds have one layout, and the older one has whole work groups of items more. */
static void a_refit_after_a_smaller_dropped_build_hides_the_surplus(void **state) {
    test_env env = droppable(*state, 0);
    history h = begin_history(&env);
    assert_ok(&env, update(&h, 3000, false, false));
    assert_ok(&env, update(&h, 2500, false, true));
    rebuild_mesh(&h, 0, 500);
    assert_ok(&env, update(&h, 2500, true, false));
    judge_outdated_refit(&h, 3000);
    assert_int_equal(h.held.count, 3000);
    validate(&h);
    end_history(&h);
}

/* The instances outgrow their place and move to the end. Then a small mesh comes after them, which
 * a packing would put before them, in the place of a large one. */
static void a_refit_of_the_same_meshes_keeps_the_buffer(void **state) {
    test_env *env = *state;
    history h = begin_history(env);
    rebuild_mesh(&h, 1, 1000);
    h.length = 2;
    h.list[0] = MESHES;
    h.list[1] = 1;
    for (uint32_t step = 0; step < 3; step++) {
        h.list[0] = step < 2 ? MESHES : 0;
        rebuild_mesh(&h, 0, 100);
        assert_ok(env, update(&h, step == 0 ? 1 : 2, false, false));
        const size_t size = model_info(env, &h.held).size;
        assert_ok(env, update(&h, h.count, true, false));
        assert_int_equal(model_info(env, &h.held).size, size);
        validate(&h);
    }
    end_history(&h);
}

/* Either the first build's instances or the second one's mesh take most of the block. */
static void instances_give_up_their_spare_room_for_a_mesh(void **state) {
    test_env env = droppable(*state, 1 << 17);
    history h = begin_history(&env);
    assert_ok(&env, update(&h, 600, false, false));
    rebuild_mesh(&h, 0, 1000);
    assert_ok(&env, update(&h, 10, false, false));
    validate(&h);
    end_history(&h);
}

/* Each step prepares a frame, and then runs it with fewer items and with all. */
static void a_frame_that_is_prepared_after_any_history_allocates_nothing(void **state) {
    test_env *env = *state;
    for (uint32_t round = 0; round < 4 * env->effort; round++) {
        history h = begin_history(env);
        for (uint32_t step = 0; step < STEPS; step++) {
            change_meshes(&h, step);
            gpuprim_bvh_build_desc calls[3];
            calls[0] = next_mesh(&h, &h.meshes[below(&h, MESHES)], 1 + below(&h, 30 * step + 1));
            h.held = next_instances(&h, some_count(&h, step));
            calls[1] = calls[2] = model_build_desc(env, &h.held);
            calls[2].refit = true;
            for (uint32_t i = 0; i < 3; i++) {
                test_prepare_bvh(env, &calls[i]);
            }
            /* The instances may be built before the mesh has grown, and refitted after. */
            const uint32_t order[] = {1, 0, 2, 0, 1, 2};
            test_steady_state(env, true);
            for (uint32_t i = below(&h, 2) * 3; i < 6; i++) {
                gpuprim_bvh_build_desc desc = calls[order[i]];
                desc.count.max = i < 3 ? (desc.count.max + 1) / 2 : desc.count.max;
                build(env, &desc);
            }
            test_steady_state(env, false);
            h.count = h.held.count;
        }
        validate(&h);
        end_history(&h);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dropped_builds_leave_the_old_contents_and_spoil_no_later_one),
        cmocka_unit_test(so_do_builds_that_a_block_is_too_small_for),
        cmocka_unit_test(a_refit_after_a_smaller_dropped_build_hides_the_surplus),
        cmocka_unit_test(a_refit_of_the_same_meshes_keeps_the_buffer),
        cmocka_unit_test(instances_give_up_their_spare_room_for_a_mesh),
        cmocka_unit_test(a_frame_that_is_prepared_after_any_history_allocates_nothing),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}

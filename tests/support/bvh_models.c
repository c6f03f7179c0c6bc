#include "bvh_models.h"

#include <math.h>
#include <string.h>

static bvh_model with_room(test_env *env, item_kind kind, uint32_t count) {
    return (bvh_model){.kind = kind,
                       .count = count,
                       .floats = test_array(env, count, item_floats(kind) * sizeof(float))};
}

static float item_size(uint32_t count) {
    return 1 / cbrtf((float)count + 8);
}

bvh_model model_scatter(test_env *env, item_kind kind, uint32_t count) {
    bvh_model model = with_room(env, kind, count);
    float size = item_size(count);
    for (uint32_t index = 0; index < count; index++) {
        float *item = model_item(&model, index);
        for (size_t axis = 0; axis < 3; axis++) {
            float start = (1 - size) * rng_unit(&env->rng);
            for (size_t i = axis; i < item_floats(kind); i += 3) {
                item[i] = kind == BOX_ITEMS && i < 3 ? start : start + size * rng_unit(&env->rng);
            }
        }
    }
    return model;
}

bvh_model model_instances(test_env *env, uint32_t count, const bvh_model *meshes,
                          uint32_t mesh_count) {
    bvh_model model = with_room(env, INSTANCE_ITEMS, count);
    model.meshes = meshes;
    model.mesh_count = mesh_count;
    const uint32_t listed = model_listed_meshes(&model);
    model.mesh_indices = test_array(env, count, sizeof(uint32_t));
    for (uint32_t index = 0; index < count; index++) {
        model.mesh_indices[index] = index % listed;
        /* A large diagonal keeps the matrix far from singular. */
        float scale = (index % 2 ? -0.7f : 0.7f) * item_size(count);
        for (size_t i = 0; i < 12; i++) {
            float unit = rng_unit(&env->rng);
            model_item(&model, index)[i] =
                i % 4 == 3 ? unit : scale * (i % 5 == 0 ? 1 + unit : 0.6f * unit - 0.3f);
        }
    }
    return model;
}

bvh_model model_of_kind(test_env *env, item_kind kind, uint32_t count, const bvh_model *meshes,
                        uint32_t mesh_count) {
    return kind == INSTANCE_ITEMS ? model_instances(env, count, meshes, mesh_count)
                                  : model_scatter(env, kind, count);
}

bvh_model model_of_mesh(test_env *env, const mesh *m) {
    bvh_model model = with_room(env, TRIANGLE_ITEMS, m->triangle_count);
    for (uint32_t i = 0; i < 3 * model.count; i++) {
        memcpy(model.floats + 3 * (size_t)i, mesh_corner(m, i / 3, i % 3), sizeof(float[3]));
    }
    return model;
}

void model_shuffle(test_env *env, bvh_model *model) {
    for (uint32_t last = model->count; last-- > 1;) {
        float *a = model_item(model, last);
        float *b = model_item(model, rng_below(&env->rng, last + 1));
        for (size_t i = 0; i < item_floats(model->kind); i++) {
            float kept = a[i];
            a[i] = b[i];
            b[i] = kept;
        }
    }
}

gpuprim_bvh_build_desc model_build_desc(test_env *env, bvh_model *model) {
    if (!model->bvh) {
        assert_ok(env, gpuprim_bvh_create(env->gp, &(gpuprim_bvh_desc){0}, &model->bvh));
    }
    gpuprim_bvh_build_desc desc = {
        .bvh = model->bvh, .count.max = model->count, .thorough = model->thorough};
    gpuprim_view items =
        test_view(env, model->floats, model->count, item_floats(model->kind) * sizeof(float));
    if (model->kind == TRIANGLE_ITEMS) {
        desc.vertices = items;
        if (model->offsets) {
            desc.segments.offsets = test_view(env, model->offsets, model->segment_count + 1, 4);
            desc.segments.count.max = model->segment_count;
        }
    } else if (model->kind == BOX_ITEMS) {
        desc.boxes = items;
    } else {
        const gpuprim_bvh **meshes = test_array(env, model->mesh_count, sizeof(void *));
        for (uint32_t i = 0; i < model->mesh_count; i++) {
            meshes[i] = model->meshes[i].bvh;
        }
        desc.meshes = meshes;
        desc.mesh_count = model->mesh_count;
        desc.transforms = items;
        desc.mesh_indices = test_view(env, model->mesh_indices, model->count, 4);
        if (model->masks) {
            desc.masks = test_view(env, model->masks, model->count, 4);
        }
    }
    return desc;
}

uint32_t *model_download(test_env *env, const bvh_model *model, gpuprim_bvh_info *out_info) {
    assert_ok(env, gpuprim_bvh_get_info(env->gp, model->bvh, out_info));
    return test_read(env, (gpuprim_view){.buffer = out_info->buffer}, 1, out_info->size);
}

bvh_report model_validate(test_env *env, const bvh_model *model) {
    gpuprim_bvh_info info;
    const uint32_t *words = model_download(env, model, &info);
    bvh_report report = bvh_validate(words, info.size, model, NULL);
    if (report.broken) {
        fail_msg("%u items of kind %d, at row %u: %s", model->count, (int)model->kind, report.row,
                 report.broken);
    }
    assert_true(info.count.max >= model->count && (info.count.max == 0) == !info.count.buffer);
    if (info.count.buffer) {
        gpuprim_view count = {info.count.buffer, info.count.offset, 0};
        assert_int_equal(test_read_word(env, count), model->count);
    }
    double exact[6];
    bool any = model_bounds(model, exact);
    const float *bounds = test_read(env, info.bounds, 1, sizeof(float[6]));
    for (size_t i = 0; i < 6; i++) {
        assert_true(!any    ? bounds[i] == exact[i]
                    : i < 3 ? bounds[i] <= exact[i]
                            : bounds[i] >= exact[i]);
    }
    return report;
}

static bvh_report build_or_refit(test_env *env, bvh_model *model, bool refit) {
    gpuprim_bvh_build_desc desc = model_build_desc(env, model);
    desc.refit = refit;
    assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
    return model_validate(env, model);
}

bvh_report model_build(test_env *env, bvh_model *model) {
    return build_or_refit(env, model, false);
}

bvh_report model_refit(test_env *env, bvh_model *model) {
    return build_or_refit(env, model, true);
}

bvh_model *model_build_meshes(test_env *env, uint32_t count) {
    bvh_model *meshes = test_array(env, count, sizeof *meshes);
    for (uint32_t i = 0; i < count; i++) {
        meshes[i] = model_scatter(env, TRIANGLE_ITEMS, 5 + 40 * i);
        model_build(env, &meshes[i]);
    }
    return meshes;
}

void models_destroy(test_env *env, const bvh_model *models, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        gpuprim_bvh_destroy(env->gp, models[i].bvh);
    }
}

gpuprim_bvh_info model_info(test_env *env, const bvh_model *model) {
    gpuprim_bvh_info info;
    assert_ok(env, gpuprim_bvh_get_info(env->gp, model->bvh, &info));
    return info;
}

void model_replace_items(bvh_model *model, bvh_model items) {
    items.bvh = model->bvh;
    *model = items;
}

void test_prepare_bvh(test_env *env, const gpuprim_bvh_build_desc *desc) {
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, true));
    assert_ok(env, gpuprim_bvh_build(env->gp, desc));
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, false));
}

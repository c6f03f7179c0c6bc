/* Makes items, builds BVHs of them, and validates those. Memory comes from the harness. */
#ifndef GPUPRIM_TESTS_BVH_MODELS_H
#define GPUPRIM_TESTS_BVH_MODELS_H

#include "bvh_validator.h"
#include "harness.h"
#include "mesh.h"

/* Triangles or boxes in the unit cube, each touching a few others. */
bvh_model model_scatter(test_env *env, item_kind kind, uint32_t count);

/* Instances of each mesh in turn, scattered in the same way. They are sheared, and every other one
 * is mirrored. The meshes must outlast the model. */
bvh_model model_instances(test_env *env, uint32_t count, const bvh_model *meshes,
                          uint32_t mesh_count);

/* Calls model_scatter or model_instances, to suit `kind`. Only instances use the meshes. */
bvh_model model_of_kind(test_env *env, item_kind kind, uint32_t count, const bvh_model *meshes,
                        uint32_t mesh_count);

bvh_model model_of_mesh(test_env *env, const mesh *m);

void model_shuffle(test_env *env, bvh_model *model);

/* A build from packed copies of the items, with no indices. It creates the BVH if the model has
 * none, and the caller destroys that. */
gpuprim_bvh_build_desc model_build_desc(test_env *env, bvh_model *model);

/* Makes that call in prepare mode. */
void test_prepare_bvh(test_env *env, const gpuprim_bvh_build_desc *desc);

/* Other items for the same BVH. */
void model_replace_items(bvh_model *model, bvh_model items);

gpuprim_bvh_info model_info(test_env *env, const bvh_model *model);

/* The BVH's whole buffer. */
uint32_t *model_download(test_env *env, const bvh_model *model, gpuprim_bvh_info *out_info);

/* Fails the test unless the BVH's buffer and info are right for the model. */
bvh_report model_validate(test_env *env, const bvh_model *model);

/* These build or refit the BVH, and then validate it. */
bvh_report model_build(test_env *env, bvh_model *model);
bvh_report model_refit(test_env *env, bvh_model *model);

/* Returns `count` small models of scattered triangles, of different sizes and already built. */
bvh_model *model_build_meshes(test_env *env, uint32_t count);

void models_destroy(test_env *env, const bvh_model *models, uint32_t count);

#endif

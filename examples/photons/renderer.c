/* Photon mapping after Jensen 1996, with the grid and its search of Purcell et al. 2003, and the
 * shrinking radius of Knaus and Zwicker 2011, which makes the average of the samples converge. */
#include "renderer.h"

#include "areas.h"
#include "check.h"
#include "lamps.h"
#include "shaders.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_BOUNCES = 16,
    /* At most 65% of photons survive a diffuse bounce, so on average each lands under 3 times. */
    LANDINGS_PER_PHOTON = 3,
    SPARE_LANDINGS = 1024,
    PHOTON_SIZE = 32, /* a position, then a load */
    LOAD_SIZE = 16,
    SIGHT_SIZE = 32,
    PIXEL_SIZE = 16
};

/* Between 0 and 1. A lower value shrinks the search radius faster, trading blur for noise. */
#define RADIUS_ALPHA 0.65f

/* The sun's photons start this far outside the scene's box, which may be flat. */
#define SUN_MARGIN 1e-3f

/* Must match Outcome in bounce.comp. */
typedef struct outcome {
    char landed[PHOTON_SIZE];
    char onward[PHOTON_SIZE];
    uint32_t has_landed;
    uint32_t flies_on;
    uint32_t padding[2];
} outcome;

/* ---- Setting up ---- */

/* Returns the lamps' total flux. */
static double upload_lamps(renderer *r, const scene *s) {
    const lamp_list all = lamps_list(s);
    r->lights =
        demo_buffer(r->gp, "lights", (all.count ? all.count : 1) * sizeof *all.lights, all.lights);
    free(all.lights);
    r->params.light_count = all.instance_count;
    r->params.light_power = (float)all.power;
    return GLM_PI * all.power;
}

/* Returns the flux that enters the scene's box. */
static double place_sun(renderer_params *p, const scene *s) {
    for (int axis = 0; axis < 3; axis++) {
        p->half_size[axis] = scene_reach(s, axis) + SUN_MARGIN;
        p->to_sun[axis] = s->to_sun[axis];
        p->sunlight[axis] = s->sunlight[axis];
    }
    float outline = 0;
    for (int axis = 0; axis < 3; axis++) {
        outline += 4 * fabsf(p->to_sun[axis]) * p->half_size[(axis + 1) % 3] *
                   p->half_size[(axis + 2) % 3];
    }
    return (double)(outline * glm_vec3_hadd(p->sunlight) / 3);
}

/* Shares the photons between the lamps and the sun by the square roots of their fluxes. So the sun
 * on a roof does not starve a lamp in the room below, and a weak photon's power fits a half
 * float. */
static void share_photons(renderer_params *p, uint32_t photons, double lamps, double sun) {
    const double flux = (lamps + sun) / photons;
    p->photon_flux = (float)flux;
    p->sun_photons = (uint32_t)lround(photons * sqrt(sun) / (sqrt(sun) + sqrt(lamps)));
    if (p->sun_photons < photons) {
        p->lamp_photon = (float)(lamps / (photons - p->sun_photons) / flux);
    }
    if (p->sun_photons > 0) {
        const float power = (float)(sun / p->sun_photons / flux);
        glm_vec3_scale(p->sunlight, 3 * power / glm_vec3_hadd(p->sunlight), p->sun_photon);
    }
}

static void upload_lights(renderer *r, const scene *s) {
    const double lamps = upload_lamps(r, s);
    const double sun = place_sun(&r->params, s);
    share_photons(&r->params, r->desc.photons, lamps, sun);

    const double area = areas_total(s, scene_area);
    if (area == 0) {
        demo_fail("the scene's triangles have no area");
    }
    const float mean_irradiance = (float)((lamps + sun) / area);
    r->gain = demo_buffer(r->gp, "gain", sizeof(float), &(float){1.35f / mean_irradiance});
    /* A disc of this radius would hold 3 * k photons if they were spread evenly. */
    r->first_radius = (float)sqrt(3 * r->desc.k * area / (GLM_PI * r->desc.photons));
}

static void build_ray_tree(renderer *r, const scene *s) {
    const gpuprim_ray_tree_desc tree = {.vertices = s->corners,
                                        .vertex_count = 3 * s->triangle_count,
                                        .triangle_count = s->triangle_count};
    gpuprim_ray_tree_info info;
    demo_check(r->gp, gpuprim_ray_tree_create(r->gp, &tree, &r->tree));
    demo_check(r->gp, gpuprim_ray_tree_get_info(r->gp, r->tree, &info));
    r->tree_buffer = info.buffer;
}

static void upload_scene(renderer *r, const scene *s) {
    if (s->needs_instances) {
        r->instances = instances_create(r->gp, s);
        r->tree_buffer = instances_pose(&r->instances, 0);
    } else {
        build_ray_tree(r, s);
    }
    r->surfaces =
        demo_buffer(r->gp, "surfaces", s->triangle_count * sizeof *s->surfaces, s->surfaces);
    r->materials =
        demo_buffer(r->gp, "materials", s->material_count * sizeof *s->materials, s->materials);
    upload_lights(r, s);
}

static bool has_sun(const renderer *r) {
    return r->params.sunlight[0] + r->params.sunlight[1] + r->params.sunlight[2] > 0;
}

static gpuprim_kernel *ray_kernel(const renderer *r, const char *file) {
    const gpuprim_glsl_desc tree = {.module =
                                        r->tree ? GPUPRIM_MODULE_RAY_TREE : GPUPRIM_MODULE_BVH,
                                    .prefix = "tree",
                                    .binding = 1};
    char defines[64];
    (void)snprintf(defines, sizeof defines, "#define INSTANCED %d\n#define SUN %s\n", !r->tree,
                   has_sun(r) ? "true" : "false");
    return demo_kernel(
        r->gp,
        &(demo_kernel_desc){.file = file, .defines = defines, .modules = &tree, .module_count = 1});
}

static gpuprim_kernel *estimate_kernel(const renderer *r) {
    const gpuprim_glsl_desc map = {.module = GPUPRIM_MODULE_GRID,
                                   .prefix = "map",
                                   .binding = 1,
                                   .max_k = r->desc.exact ? r->desc.k : 0};
    char defines[64];
    (void)snprintf(defines, sizeof defines, "#define K %uu\n#define EXACT %d\n", r->desc.k,
                   r->desc.exact);
    return demo_kernel(r->gp, &(demo_kernel_desc){.file = "estimate.comp",
                                                  .defines = defines,
                                                  .modules = &map,
                                                  .module_count = 1});
}

renderer renderer_create(gpuprim_context *gp, const scene *s, const renderer_desc *desc) {
    renderer r = {.gp = gp, .desc = *desc};
    upload_scene(&r, s);
    r.emit = ray_kernel(&r, "emit.comp");
    r.bounce = ray_kernel(&r, "bounce.comp");
    r.look = ray_kernel(&r, "look.comp");
    r.direct = ray_kernel(&r, "direct.comp");
    r.estimate = estimate_kernel(&r);
    const gpuprim_glsl_desc group = {
        .module = GPUPRIM_MODULE_GROUP, .prefix = "group", .group_size = 64};
    const demo_kernel_desc meter = {.file = "meter.comp", .modules = &group, .module_count = 1};
    r.meter = has_sun(&r) ? demo_kernel(gp, &meter) : NULL;

    r.map_capacity = LANDINGS_PER_PHOTON * desc->photons + SPARE_LANDINGS;
    r.counts = demo_buffer(gp, "counts", sizeof(renderer_counts), NULL);
    r.flying = demo_buffer(gp, "flying", (size_t)desc->photons * PHOTON_SIZE, NULL);
    r.outcomes = demo_buffer(gp, "outcomes", desc->photons * sizeof(outcome), NULL);
    r.map = demo_buffer(gp, "map", (size_t)r.map_capacity * PHOTON_SIZE, NULL);
    r.sorted_loads = demo_buffer(gp, "sorted loads", (size_t)r.map_capacity * LOAD_SIZE, NULL);
    const gpuprim_grid_desc grid = {.hashed = true, .max_cells = r.map_capacity, .name = "photons"};
    demo_check(gp, gpuprim_grid_create(gp, &grid, &r.grid));
    return r;
}

void renderer_destroy(renderer *r) {
    const uint32_t buffers[] = {r->image,        r->counts, r->surfaces, r->materials,
                                r->lights,       r->flying, r->outcomes, r->map,
                                r->sorted_loads, r->sights, r->gain};
    demo_destroy_buffers(r->gp, buffers, sizeof buffers / sizeof *buffers);
    gpuprim_kernel *kernels[] = {r->emit, r->bounce, r->look, r->direct, r->estimate, r->meter};
    for (size_t i = 0; i < sizeof kernels / sizeof(gpuprim_kernel *); i++) {
        gpuprim_kernel_destroy(r->gp, kernels[i]);
    }
    gpuprim_grid_destroy(r->gp, r->grid);
    gpuprim_ray_tree_destroy(r->gp, r->tree);
    instances_destroy(&r->instances);
}

/* Each picture then repeats the same random numbers, so its noise does not flicker. */
static void forget_samples(renderer *r) {
    r->params.samples = 0;
    r->params.max_radius = r->first_radius;
}

void renderer_restart(renderer *r, const demo_camera *camera, uint32_t width, uint32_t height) {
    renderer_params *p = &r->params;
    if (width != p->width || height != p->height) {
        gpuprim_buffer_destroy(r->gp, r->image);
        gpuprim_buffer_destroy(r->gp, r->sights);
        r->image = demo_buffer(r->gp, "image", (size_t)width * height * PIXEL_SIZE, NULL);
        r->sights = demo_buffer(r->gp, "sights", (size_t)width * height * SIGHT_SIZE, NULL);
    }
    const float aspect = (float)width / (float)height;
    demo_view view = demo_camera_view(camera, aspect);
    glm_vec3_copy(view.eye, p->eye);
    glm_vec3_copy(view.forward, p->forward);
    glm_vec3_scale(view.right, tanf(camera->fov / 2) * aspect, p->right);
    glm_vec3_scale(view.up, tanf(camera->fov / 2), p->up);
    p->width = width;
    p->height = height;
    forget_samples(r);
}

void renderer_set_time(renderer *r, float time) {
    r->tree_buffer = instances_pose(&r->instances, time);
    forget_samples(r);
}

/* ---- A sample ---- */

static gpuprim_view count_view(const renderer *r, size_t offset) {
    return (gpuprim_view){.buffer = r->counts, .offset = offset};
}

static gpuprim_view outcome_field(const renderer *r, size_t offset) {
    return (gpuprim_view){r->outcomes, offset, sizeof(outcome)};
}

/* A pass with the scene at its bindings, and two more buffers at 5 and 6. It has no count yet. */
static gpuprim_pass pass_in_scene(const renderer *r, const gpuprim_kernel *kernel, uint32_t first,
                                  uint32_t second) {
    return (gpuprim_pass){.kernel = kernel,
                          .bindings = {{.view.buffer = r->counts},
                                       {.view.buffer = r->tree_buffer},
                                       {.view.buffer = r->surfaces},
                                       {.view.buffer = r->materials},
                                       {.view.buffer = r->lights},
                                       {.view.buffer = first},
                                       {.view.buffer = second},
                                       {.view.buffer = r->instances.records}},
                          .params = &r->params,
                          .params_size = sizeof r->params};
}

static void run_on_photons(const renderer *r, gpuprim_pass pass, gpuprim_count count) {
    pass.count = count;
    demo_dispatch(r->gp, &pass);
}

static void run_on_pixels(const renderer *r, gpuprim_pass pass) {
    pass.extent[0] = r->params.width;
    pass.extent[1] = r->params.height;
    demo_dispatch(r->gp, &pass);
}

/* After each bounce, one compaction appends the photons that landed to the map, and another keeps
 * those that fly on. Only the GPU knows how many there are of either. */
static void trace_photons(renderer *r) {
    const gpuprim_count flying = {r->desc.photons, r->counts, offsetof(renderer_counts, flying)};
    const gpuprim_view stored = count_view(r, offsetof(renderer_counts, stored));
    const gpuprim_compact_desc store = {.flags = outcome_field(r, offsetof(outcome, has_landed)),
                                        .records = outcome_field(r, offsetof(outcome, landed)),
                                        .record_size = PHOTON_SIZE,
                                        .count = flying,
                                        .base = stored,
                                        .capacity = r->map_capacity,
                                        .out_records.buffer = r->map,
                                        .out_count = stored};
    const gpuprim_compact_desc survive = {.flags = outcome_field(r, offsetof(outcome, flies_on)),
                                          .records = outcome_field(r, offsetof(outcome, onward)),
                                          .record_size = PHOTON_SIZE,
                                          .count = flying,
                                          .out_records.buffer = r->flying,
                                          .out_count = count_view(r, flying.offset)};

    run_on_photons(r, pass_in_scene(r, r->emit, r->flying, 0),
                   (gpuprim_count){.max = r->desc.photons});
    for (r->params.bounce = 0; r->params.bounce < MAX_BOUNCES; r->params.bounce++) {
        run_on_photons(r, pass_in_scene(r, r->bounce, r->flying, r->outcomes), flying);
        /* Photons straight from a light are not stored: direct.comp finds that light by rays. */
        if (r->params.bounce > 0) {
            demo_check(r->gp, gpuprim_compact(r->gp, &store));
        }
        demo_check(r->gp, gpuprim_compact(r->gp, &survive));
    }
}

/* Bins the map, and copies the loads in the grid's order, so that a search reads adjacent ones. */
static gpuprim_grid_info bin_photons(const renderer *r) {
    const gpuprim_count stored = {r->map_capacity, r->counts, offsetof(renderer_counts, stored)};
    const gpuprim_grid_build_desc build = {.grid = r->grid,
                                           .points = {.buffer = r->map, .stride = PHOTON_SIZE},
                                           .count = stored,
                                           .cell_size = r->params.max_radius};
    gpuprim_grid_info grid;
    demo_check(r->gp, gpuprim_grid_build(r->gp, &build));
    demo_check(r->gp, gpuprim_grid_get_info(r->gp, r->grid, &grid));
    if (!r->desc.exact) {
        const gpuprim_gather_desc reorder = {
            .records = {r->map, PHOTON_SIZE - LOAD_SIZE, PHOTON_SIZE},
            .record_size = LOAD_SIZE,
            .record_count = stored,
            .indices = grid.sorted_indices,
            .count = stored,
            .out_records.buffer = r->sorted_loads};
        demo_check(r->gp, gpuprim_gather(r->gp, &reorder));
    }
    return grid;
}

static void shade_pixels(const renderer *r, const gpuprim_grid_info *grid) {
    const uint32_t photons = r->desc.exact ? r->map : r->sorted_loads;
    run_on_pixels(r, pass_in_scene(r, r->look, r->sights, r->image));
    run_on_pixels(r, pass_in_scene(r, r->direct, r->sights, r->image));
    gpuprim_pass pass = {.kernel = r->estimate,
                         .bindings = {[0].view.buffer = r->counts,
                                      [1].view.buffer = grid->buffer,
                                      [2].view.buffer = photons,
                                      [5].view.buffer = r->sights,
                                      [6].view.buffer = r->image},
                         .params = &r->params,
                         .params_size = sizeof r->params};
    run_on_pixels(r, pass);
    if (r->meter) {
        pass.kernel = r->meter;
        pass.bindings[2].view.buffer = r->gain;
        pass.count.max = 1;
        pass.count_is_groups = true;
        demo_dispatch(r->gp, &pass);
    }
}

void renderer_add_sample(renderer *r) {
    trace_photons(r);
    const gpuprim_grid_info grid = bin_photons(r);
    shade_pixels(r, &grid);

    const float samples = (float)++r->params.samples;
    r->params.max_radius *= sqrtf((samples + RADIUS_ALPHA) / (samples + 1));
}

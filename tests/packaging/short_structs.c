/* A program for release 0.1.0 that passes every struct with its last byte just before a page that
 * cannot be touched. It runs on a library in which all of them have grown: see `check grown`. */
#include <gpuprim/gpuprim.h>
#include <gpuprim/headless.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static gpuprim_context *gp;

static void check(bool passed, const char *what) {
    if (!passed) {
        (void)fprintf(stderr, "failed: %s; last message: %s\n", what, gpuprim_error_message(gp));
        exit(1);
    }
}

static void *fenced_copy(const void *data, size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    check(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0, "mapping pages");
    return memcpy(pages + page - size, data, size);
}

#define FENCED(type, ...) ((type *)fenced_copy(&(type){__VA_ARGS__}, sizeof(type)))
#define CHECK(condition) check(condition, #condition)
#define OK(call) check((call) == GPUPRIM_OK, #call)

static uint32_t make_buffer(const void *data, size_t size) {
    uint32_t buffer = 0;
    OK(gpuprim_buffer_create(gp, FENCED(gpuprim_buffer_desc, .size = size, .data = data), &buffer));
    return buffer;
}

static uint32_t word_of(uint32_t buffer, size_t index) {
    uint32_t word = 0;
    OK(gpuprim_buffer_download(gp, FENCED(gpuprim_download_desc, .buffer = buffer,
                                          .offset = 4 * index, .size = 4, .out_data = &word)));
    return word;
}

/* A call reads its whole descriptor before it finds a field missing. */
static void pass_empty_descriptors(void) {
#define REFUSES(function, type) CHECK(function(gp, FENCED(type, 0)) == GPUPRIM_ERROR_MISSING)
    REFUSES(gpuprim_buffer_upload, gpuprim_upload_desc);
    REFUSES(gpuprim_reduce, gpuprim_reduce_desc);
    REFUSES(gpuprim_scan, gpuprim_scan_desc);
    REFUSES(gpuprim_compact, gpuprim_compact_desc);
    REFUSES(gpuprim_expand, gpuprim_expand_desc);
    REFUSES(gpuprim_gather, gpuprim_gather_desc);
    REFUSES(gpuprim_sort, gpuprim_sort_desc);
    REFUSES(gpuprim_search, gpuprim_search_desc);
    REFUSES(gpuprim_bfs, gpuprim_bfs_desc);
    REFUSES(gpuprim_bfs_advance, gpuprim_bfs_desc);
    REFUSES(gpuprim_grid_export, gpuprim_grid_export_desc);
    REFUSES(gpuprim_query_knn, gpuprim_query_knn_desc);
    REFUSES(gpuprim_query_radius, gpuprim_query_radius_desc);
    REFUSES(gpuprim_query_knn_grid, gpuprim_query_knn_grid_desc);
    REFUSES(gpuprim_trace, gpuprim_trace_desc);
    const char *text = NULL;
    CHECK(gpuprim_glsl(gp, FENCED(gpuprim_glsl_desc, 0), &text) == GPUPRIM_ERROR_MISSING);
    gpuprim_ticket ticket = 0;
    CHECK(gpuprim_buffer_download_request(gp, FENCED(gpuprim_download_desc, 0), &ticket) ==
          GPUPRIM_ERROR_MISSING);
}

/* Two passes, two modules and two timings, so that an array's stride matters. */
static void pass_arrays(uint32_t grid, uint32_t tree) {
    const gpuprim_glsl_desc modules[] = {
        {.module = GPUPRIM_MODULE_GRID, .prefix = "grid", .binding = 1},
        {.module = GPUPRIM_MODULE_POINT_TREE, .prefix = "tree", .binding = 2}};
    const char *const names[] = {"first", "second"};
    gpuprim_kernel *kernels[2];
    gpuprim_pass passes[2];
    uint32_t sum = make_buffer(NULL, 4);
    for (size_t i = 0; i < 2; i++) {
        OK(gpuprim_kernel_create(
            gp,
            FENCED(gpuprim_kernel_desc,
                   .source =
                       "layout(local_size_x = 1) in;\n"
                       "layout(std430, binding = 0) buffer Sum { uint sum; };\n"
                       "void main() { sum += grid_point_count() + 10u * tree_point_count(); }\n",
                   .name = names[i], .modules = fenced_copy(modules, sizeof modules),
                   .module_count = 2),
            &kernels[i]));
        passes[i] = (gpuprim_pass){
            .kernel = kernels[i],
            .bindings = {{.view.buffer = sum}, {.view.buffer = grid}, {.view.buffer = tree}},
            .count.max = 1};
    }
    OK(gpuprim_set_timing(gp, true));
    OK(gpuprim_dispatch(gp, FENCED(gpuprim_dispatch_desc,
                                   .passes = fenced_copy(passes, sizeof passes), .pass_count = 2)));
    CHECK(word_of(sum, 0) == 2 * (3 + 10 * 2));

    const gpuprim_timing *timings = NULL;
    uint32_t count = 0;
    OK(gpuprim_timings_read(gp, &timings, &count));
    CHECK(count == 2);
    for (size_t i = 0; i < 2; i++) {
        CHECK(strcmp(timings[i].name, names[i]) == 0 && timings[i].runs == 1);
        gpuprim_kernel_destroy(gp, kernels[i]);
    }
}

static void use_structures(void) {
    const float corners[] = {0, 0, 0, 1, 0, 0, 0, 2, 0};
    uint32_t points = make_buffer(corners, sizeof corners);

    gpuprim_grid *grid = NULL;
    gpuprim_grid_info *grid_info = FENCED(gpuprim_grid_info, 0);
    OK(gpuprim_grid_create(gp, FENCED(gpuprim_grid_desc, 0), &grid));
    OK(gpuprim_grid_build(gp, FENCED(gpuprim_grid_build_desc, .grid = grid, .points.buffer = points,
                                     .count.max = 3)));
    OK(gpuprim_grid_get_info(gp, grid, grid_info));
    CHECK(grid_info->layout.stride == sizeof(gpuprim_grid_layout));

    gpuprim_point_tree *tree = NULL;
    gpuprim_point_tree_info *tree_info = FENCED(gpuprim_point_tree_info, 0);
    OK(gpuprim_point_tree_create(gp, FENCED(gpuprim_point_tree_desc, 0), &tree));
    OK(gpuprim_point_tree_build(gp, FENCED(gpuprim_point_tree_build_desc, .tree = tree,
                                           .points.buffer = points, .count.max = 2)));
    OK(gpuprim_point_tree_get_info(gp, tree, tree_info));
    CHECK(tree_info->sorted_indices.stride == 4);

    gpuprim_ray_tree *rays = NULL;
    gpuprim_ray_tree_info *ray_info = FENCED(gpuprim_ray_tree_info, 0);
    OK(gpuprim_ray_tree_create(
        gp,
        FENCED(gpuprim_ray_tree_desc, .vertices = corners, .vertex_count = 3, .triangle_count = 1),
        &rays));
    OK(gpuprim_ray_tree_get_info(gp, rays, ray_info));
    CHECK(ray_info->bounds_max[1] >= 2);

    pass_arrays(grid_info->buffer, tree_info->buffer);
    gpuprim_ray_tree_destroy(gp, rays);
    gpuprim_point_tree_destroy(gp, tree);
    gpuprim_grid_destroy(gp, grid);
}

int main(void) {
    gpuprim_headless *headless = NULL;
    OK(gpuprim_headless_create(FENCED(gpuprim_headless_desc, 0), &headless));
    OK(gpuprim_create(
        FENCED(gpuprim_context_desc, .get_proc_address = gpuprim_headless_get_proc_address), &gp));
    pass_empty_descriptors();
    use_structures();
    gpuprim_info *info = FENCED(gpuprim_info, 0);
    OK(gpuprim_get_info(gp, info));
    CHECK(info->program_count > 0);
    gpuprim_destroy(gp);
    gpuprim_headless_destroy(headless);
    return 0;
}

/* A uniform grid as a stable sort by cell number; hashed as in Teschner et al., "Optimized spatial
 * hashing for collision detection of deformable objects" (2003), but with rows kept together. */
#include "array/array.h"
#include "neighbours/point_set.h"
#include "shaders/neighbours/grid_build.h"

#include <inttypes.h>
#include <math.h>

#define STARTS_AT(field, word) (offsetof(gpuprim_grid_layout, field) == (word) * sizeof(uint32_t))
_Static_assert(STARTS_AT(origin, GP_HEADER_ORIGIN) && STARTS_AT(cell_size, GP_HEADER_CELL_SIZE) &&
                   STARTS_AT(first_cell, GP_HEADER_FIRST_CELL) &&
                   STARTS_AT(cell_count, GP_HEADER_CELL_COUNT) &&
                   STARTS_AT(last_cell, GP_HEADER_LAST_CELL) &&
                   STARTS_AT(cells_per_unit, GP_HEADER_CELLS_PER_UNIT),
               "hosts read the header as a gpuprim_grid_layout");

#define DEFAULT_POINTS_PER_CELL 4.0f

enum {
    NO_POINTS = 1 /* an id for gp_foresees */
};

/* No storage block could hold more cells than this. */
#define MOST_CELLS 0x40000000u

/* What the descriptor says about the cells. The GPU chooses the rest. */
typedef struct cell_plan {
    bool has_bounds;
    bool fixed; /* nothing is left for the GPU to choose */
    gp_vec3 low, high;
    gp_vec3 per_period; /* 0 along an axis that does not wrap */
    bool periodic;      /* some axis wraps */
    gp_uvec3 last;
    double cells; /* if dense and fixed */
    float cell_size;
    float points_per_cell;
} cell_plan;

gpuprim_status gpuprim_grid_create(gpuprim_context *gp, const gpuprim_grid_desc *desc,
                                   gpuprim_grid **out_grid) {
    if (out_grid) {
        *out_grid = NULL;
    }
    gp_call *call = gp_begin_with(gp, "gpuprim_grid_create", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    if (!GP_REQUIRE(call, out_grid)) {
        return gp_end(call);
    }
    uint32_t kind = desc->hashed ? GP_HASHED_GRID : GP_DENSE_GRID;
    gpuprim_grid *grid = gp_point_set_create(call, sizeof *grid, kind, desc->dimensions,
                                             desc->name ? desc->name : "grid");
    if (grid) {
        grid->max_cells = desc->max_cells;
    }
    *out_grid = grid;
    return gp_end(call);
}

void gpuprim_grid_destroy(gpuprim_context *gp, gpuprim_grid *grid) {
    gp_object_destroy(gp, "gpuprim_grid_destroy", grid);
}

static void check_cell_size(gp_call *call, const gpuprim_grid_build_desc *desc, cell_plan *plan) {
    float size = desc->cell_size;
    float density = desc->points_per_cell;
    if (size != 0 && !(size >= SHORTEST && size <= LONGEST)) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "cell_size is %g, not between 1e-30 and 1e30",
                (double)size);
    } else if (density != 0 && !(isnormal(density) && density > 0)) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "points_per_cell is %g, not positive and finite",
                (double)density);
    } else if (size != 0 && density != 0) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "cell_size and points_per_cell are both set");
    }
    plan->cell_size = size;
    plan->points_per_cell = density != 0 ? density : DEFAULT_POINTS_PER_CELL;
}

static void check_bounds(gp_call *call, const gpuprim_grid_build_desc *desc, cell_plan *plan) {
    for (uint32_t axis = 0; axis < desc->grid->set.dimensions; axis++) {
        float low = desc->bounds_min[axis];
        float high = desc->bounds_max[axis];
        if (!(low >= -LONGEST && low <= high && high <= LONGEST)) {
            gp_fail(call, GPUPRIM_ERROR_VALUE,
                    "bounds_min[%" PRIu32 "] is %g and bounds_max[%" PRIu32
                    "] is %g: they must be in order and within 1e30",
                    axis, (double)low, axis, (double)high);
        }
        plan->low.v[axis] = low;
        plan->high.v[axis] = high;
        plan->has_bounds |= low != 0 || high != 0;
    }
}

static void check_period(gp_call *call, const gp_point_set *set, uint32_t axis, cell_plan *plan) {
    float period = plan->high.v[axis] - plan->low.v[axis];
    if (set->kind == GP_HASHED_GRID) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "periodic[%" PRIu32 "] is set, but a hashed grid has no bounds to wrap at", axis);
    } else if (axis >= set->dimensions) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "periodic[%" PRIu32 "] is set, but the grid's dimensions are %" PRIu32, axis,
                set->dimensions);
    } else if (!plan->has_bounds) {
        gp_fail(call, GPUPRIM_ERROR_MISSING,
                "periodic[%" PRIu32 "] is set, but there are no bounds_min and bounds_max", axis);
    } else if (!(period >= SHORTEST)) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "periodic[%" PRIu32 "] is set, but its bounds make a period of %g, below 1e-30",
                axis, (double)period);
    } else {
        plan->per_period.v[axis] = 1 / period;
        plan->periodic = true;
    }
}

/* If the bounds are a whole number of cells up to rounding error, no sliver of a cell is added. A
 * periodic axis always rounds down, since there a sliver would lie in the midst of the points. */
static void count_cells(gp_call *call, cell_plan *plan) {
    plan->cells = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        double exact = ((double)plan->high.v[axis] - plan->low.v[axis]) / plan->cell_size;
        double rounding = fmin(exact * 1e-6, 0.01);
        double cells = fmax(
            plan->per_period.v[axis] != 0 ? floor(exact + rounding) : ceil(exact - rounding), 1);
        if (cells > MOST_CELLS_AN_AXIS) {
            gp_fail(call, GPUPRIM_ERROR_LIMIT,
                    "bounds and cell_size make %.0f cells along axis %" PRIu32 "; the most is %u",
                    cells, axis, MOST_CELLS_AN_AXIS);
            return;
        }
        plan->last.v[axis] = (uint32_t)cells - 1;
        plan->cells *= cells;
    }
    if (plan->cells > MOST_CELLS) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT, "bounds and cell_size make %.0f cells; the most is %u",
                plan->cells, MOST_CELLS);
    }
}

static cell_plan plan_cells(gp_call *call, const gpuprim_grid_build_desc *desc) {
    const gp_point_set *set = &desc->grid->set;
    cell_plan plan = {0};
    check_cell_size(call, desc, &plan);
    check_bounds(call, desc, &plan);
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (desc->periodic[axis]) {
            check_period(call, set, axis, &plan);
        }
    }
    if (plan.has_bounds && set->kind == GP_HASHED_GRID) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "a hashed grid takes no bounds_min or bounds_max");
    }
    if (!gp_ok(call) || plan.cell_size == 0) {
        return plan;
    }
    if (set->kind == GP_HASHED_GRID) {
        plan.fixed = true;
        for (uint32_t axis = 0; axis < set->dimensions; axis++) {
            plan.last.v[axis] = MOST_CELLS_AN_AXIS;
        }
    } else if (plan.has_bounds) {
        plan.fixed = true;
        count_cells(call, &plan);
    }
    return plan;
}

/* The room for cells grows only when the room for points does, so that a rebuild with no more
 * points keeps the buffer's name. */
static void make_room(gp_call *call, const gpuprim_grid *grid, const cell_plan *plan,
                      gp_shape *shape) {
    const gp_shape *before = &grid->set.base.planned;
    uint32_t twice = 2 * gp_min(shape->room, MOST_CELLS / 2);
    if (grid->max_cells) {
        shape->table_room = gp_min(grid->max_cells, MOST_CELLS);
    } else if (!before->valid || shape->room > before->room) {
        shape->table_room =
            gp_max(gp_max(shape->table_room, (uint32_t)plan->cells), gp_max(twice, 1));
    }
    if (plan->cells > shape->table_room) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "bounds and cell_size make %.0f cells, and the grid has room for %" PRIu32
                ": create it with a larger max_cells",
                plan->cells, shape->table_room);
    }
}

/* If the points fit a block but the cells do not, fails with a message that names the cause. */
static void check_room(gp_call *call, const gpuprim_grid *grid, const cell_plan *plan,
                       const gp_shape *shape) {
    const uint64_t limit = gp_device_of(call)->limits.block_size;
    const uint64_t points_size = gp_point_table_offset(shape);
    if (points_size + 256 > limit) {
        return;
    }
    const uint64_t most = (limit - points_size) / 256 * 64 - 1; /* the table has one start more */
    if (shape->table_room <= most) {
        return;
    }
    if (grid->max_cells != 0) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT,
                "max_cells of \"%s\" is %" PRIu32 ", but a block has room for %" PRIu64
                " cells beside %" PRIu32 " points",
                grid->set.base.name, grid->max_cells, most, shape->room);
    } else if (plan->cells == shape->table_room) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT,
                "bounds and cell_size make %.0f cells, but a block has room for %" PRIu64
                " beside %" PRIu32 " points",
                plan->cells, most, shape->room);
    }
}

static uint32_t limit_cells(const gp_point_build *build, const cell_plan *plan) {
    const gp_shape *shape = &build->shape;
    if (build->set->kind == GP_HASHED_GRID) {
        uint32_t most = gp_min(shape->table_room, gp_max(2 * shape->max, 1));
        return UINT32_C(1) << (gp_ceil_log2(most + 1) - 1);
    }
    if (plan->fixed) {
        return (uint32_t)plan->cells;
    }
    if (plan->cell_size != 0) {
        return shape->table_room;
    }
    return (uint32_t)fmin(fmax(shape->max / (double)plan->points_per_cell, 1), shape->table_room);
}

/* Prepare mode also gets ready for a build with no points, which has no bounds to derive. */
static void lay_out_cells(gp_call *call, const gp_point_build *build, const cell_plan *plan) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    const bool derives =
        !plan->fixed && !plan->has_bounds && build->count.max > 0 && !gp_foresees(call, NO_POINTS);
    GP_RUN(call, neighbours_grid_layout, .name = "grid.layout", .count = build->count,
           .tile = BATCH * tuning->group_threads,
           .max_groups = derives ? tuning->resident_groups : 1,
           .points = derives ? build->points : (gp_view){0},
           .DIMENSIONS = derives ? build->set->dimensions : 3,
           .findings = gp_zeroed(call, FOUND_WORDS), .header = build->header,
           .hashed = build->set->kind == GP_HASHED_GRID, .fits_cells = !plan->fixed,
           .given_low = plan->low, .given_high = plan->high, .per_period = plan->per_period,
           .given_last = plan->last, .given_size = plan->cell_size,
           .given_per_unit = plan->fixed ? 1 / plan->cell_size : 0,
           .points_per_cell = plan->points_per_cell, .table_limit = build->shape.table_limit,
           .table_quad = (uint32_t)(build->table.offset / 16));
}

/* The sort takes a pass for each byte of the largest key. */
static gp_key_order order_of_keys(gp_call *call, uint32_t largest) {
    uint32_t bits = 8;
    while (bits < 32 && !gp_is_within(call, &largest, (1u << bits) - 1)) {
        bits += 8;
    }
    return gp_low_bits(bits);
}

static void sort_by_cell(gp_call *call, const gp_point_build *build, gp_view out_keys) {
    uint32_t limit = build->shape.table_limit;
    gp_view keys = gp_scratch(call, build->count.max, 4);
    gp_view records = gp_scratch(call, build->count.max, GP_RECORD_SIZE);
    GP_RUN(call, neighbours_grid_keys, .name = "grid.keys", .count = build->count,
           .grid = build->whole, .points = build->points, .out_keys = keys, .out_records = records,
           .DIMENSIONS = build->set->dimensions, .GP_WRAPS = build->shape.traits == GP_PERIODIC,
           .table_limit = limit);
    gp_sort(call, &(gp_sort_args){.order = order_of_keys(call, limit),
                                  .keys = keys,
                                  .count = build->count,
                                  .out_keys = out_keys,
                                  .out_values = build->indices});
    gp_point_build_gather(call, build,
                          GP_PASS(neighbours_point_set_gather, .records = records,
                                  .order = build->indices, .out_records = build->records));
}

static void find_starts(gp_call *call, const gp_point_build *build, gp_view keys) {
    GP_RUN(call, neighbours_grid_starts, .name = "grid.starts",
           .count = gp_exactly(build->shape.table_limit + 1), .header = build->header, .keys = keys,
           .out_starts = build->table);
}

static void build_grid(gp_call *call, const gpuprim_grid_build_desc *desc) {
    if (!gp_check_structure(call, "grid", desc->grid)) {
        return;
    }
    gp_point_build build =
        gp_point_build_begin(call, "grid", &desc->grid->set, desc->points, desc->count);
    cell_plan plan = plan_cells(call, desc);
    if (gp_ok(call)) {
        make_room(call, desc->grid, &plan, &build.shape);
        check_room(call, desc->grid, &plan, &build.shape);
    }
    gp_point_build_reserve(call, &build, (uint64_t)build.shape.table_room + 1, 4);
    if (!gp_ok(call)) {
        return;
    }
    build.shape.traits = plan.periodic ? GP_PERIODIC : GP_PLAIN;
    build.shape.table_limit = limit_cells(&build, &plan);

    gp_view keys = gp_scratch(call, gp_max(build.count.max, 1), 4);
    lay_out_cells(call, &build, &plan);
    if (build.count.max > 0) {
        sort_by_cell(call, &build, keys);
        gp_skip_barrier(call);
    }
    find_starts(call, &build, keys);
    gp_point_build_end(call, &build);
}

GP_OPERATION(gpuprim_grid_build, gpuprim_grid_build_desc, build_grid)

gpuprim_status gpuprim_grid_get_info(gpuprim_context *gp, const gpuprim_grid *grid,
                                     gpuprim_grid_info *out_info) {
    gp_call *call = gp_begin(gp, "gpuprim_grid_get_info");
    if (!call) {
        return gp_refusal(gp);
    }
    gpuprim_point_tree_info parts = {0};
    gp_shape shape = gp_point_set_describe(call, "grid", grid, &parts);
    const gpuprim_grid_info info = {
        .buffer = parts.buffer,
        .size = parts.size,
        .count = parts.count,
        .finite_count = parts.finite_count,
        .sorted_points = parts.sorted_points,
        .sorted_indices = parts.sorted_indices,
        .cell_count = {shape.table_limit, parts.buffer, GP_HEADER_CELL_COUNT * sizeof(uint32_t)},
        .cell_starts = {parts.buffer, (size_t)gp_point_table_offset(&shape), 4},
        .layout = {parts.buffer, 0, sizeof(gpuprim_grid_layout)},
    };
    if (GP_REQUIRE(call, out_info) && gp_ok(call)) {
        *out_info = info;
    }
    return gp_end(call);
}

/* Builds of the grids and the point tree, and the calls that show their insides. */
#include "structures.h"
#include "operations.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    MOST_IN_A_CUBE = 4096,
    MOST_REUSED = 512, /* earlier results may be crowded, and a query then tests them all */
    REUSED_REACH = 24,
    QUERY_MARGIN = 2
};

typedef struct structures {
    structure of_kind[STRUCTURE_KINDS];
} structures;

const char *name_of(const structure *st) {
    static const char *const names[] = {"dense grid", "hashed grid", "point tree"};
    return names[st->kind];
}

static uint32_t most_points(const sequence *s) {
    return s->options.max_items / 4;
}

/* ---- Points ---- */

static bool lie_in(const uint32_t *words, size_t count, uint32_t dimensions, box b, float margin) {
    for (size_t i = 0; i < count; i++) {
        const float value = float_of(words[i]);
        const size_t axis = i % dimensions;
        if (isfinite(value) && (value != floorf(value) || value < b.low[axis] - margin ||
                                value > b.high[axis] + margin)) {
            return false;
        }
    }
    return true;
}

static void scatter_in(rng *r, uint32_t *out_words, size_t count, uint32_t dimensions, box b,
                       float margin) {
    const bool flawed = rng_below(r, 4) == 0;
    for (size_t i = 0; i < count; i++) {
        const size_t axis = i % dimensions;
        const uint32_t places = (uint32_t)(b.high[axis] - b.low[axis] + 2 * margin) + 1;
        float value = b.low[axis] - margin + (float)rng_below(r, places);
        if (flawed && rng_below(r, 64) == 0) {
            value = rng_below(r, 2) ? NAN : -INFINITY;
        }
        out_words[i] = bits_of(value);
    }
}

static bool are_points(const uint32_t *words, size_t count, const void *detail) {
    const structure *st = detail;
    return count <= (size_t)MOST_REUSED * st->dimensions &&
           lie_in(words, count, st->dimensions, (box){0}, REUSED_REACH);
}

/* Makes one point for every two places. A large cloud is a rod along x, so that the CPU's sweep
 * takes constant time per query. */
static void make_points(rng *r, uint32_t *out_words, size_t count, const void *detail) {
    const uint32_t dimensions = ((const structure *)detail)->dimensions;
    const size_t points = count / dimensions;
    const float places = 2 * (float)points + 1;
    float side = ceilf(powf(places, 1 / (float)dimensions));
    if (points > MOST_IN_A_CUBE) {
        side = (float)(dimensions == 3 ? 7 + rng_below(r, 4) : 40 + rng_below(r, 40));
    }
    box b = {0};
    for (uint32_t axis = 0; axis < dimensions; axis++) {
        const float length = axis > 0 ? side : ceilf(places / powf(side, (float)dimensions - 1));
        b.low[axis] = 2 - (float)rng_below(r, 12);
        b.high[axis] = b.low[axis] + length - 1;
    }
    scatter_in(r, out_words, count, dimensions, b, 0);
}

static bool are_near(const uint32_t *words, size_t count, const void *detail) {
    const structure *st = detail;
    return lie_in(words, count, st->dimensions, st->extent, 2 * QUERY_MARGIN);
}

static void make_near(rng *r, uint32_t *out_words, size_t count, const void *detail) {
    const structure *st = detail;
    scatter_in(r, out_words, count, st->dimensions, st->extent, QUERY_MARGIN);
}

content positions_near(const structure *st) {
    return (content){are_near, make_near, st};
}

void read_points(sequence *s, array a, uint32_t count, point *out_points) {
    const uint32_t *words = load(s, a, count);
    for (size_t i = 0; i < count; i++) {
        out_points[i] = (point){0};
        memcpy(out_points[i].at, words + i * a.width, a.width * sizeof *words);
    }
}

static box extent_of(cloud c) {
    box b = {0};
    bool empty = true;
    for (uint32_t i = 0; i < c.count; i++) {
        const point p = c.points[i];
        if (point_is_finite(p)) {
            for (uint32_t axis = 0; axis < 3; axis++) {
                b.low[axis] = empty ? p.at[axis] : fminf(b.low[axis], p.at[axis]);
                b.high[axis] = empty ? p.at[axis] : fmaxf(b.high[axis], p.at[axis]);
            }
            empty = false;
        }
    }
    return b;
}

/* ---- Lifetime ---- */

static void forget_points(sequence *s, structure *st) {
    free_later(s, st->points.source.points);
    free_later(s, st->points.entries);
}

static void destroy(sequence *s, structure *st) {
    gpuprim_grid_destroy(s->gp, st->grid);
    gpuprim_point_tree_destroy(s->gp, st->tree);
    forget_points(s, st);
    *st = (structure){.kind = st->kind, .module_kernel = st->module_kernel};
}

void structures_create(sequence *s) {
    s->structures = checked(calloc(1, sizeof *s->structures));
    for (structure_kind kind = DENSE_GRID; kind < STRUCTURE_KINDS; kind++) {
        s->structures->of_kind[kind].kind = kind;
    }
}

void structures_destroy(sequence *s) {
    for (structure_kind kind = DENSE_GRID; kind < STRUCTURE_KINDS; kind++) {
        destroy(s, &s->structures->of_kind[kind]);
        gpuprim_kernel_destroy(s->gp, s->structures->of_kind[kind].module_kernel);
    }
    free(s->structures);
}

static structure *created_structure(sequence *s, structure_kind kind) {
    structure *st = &s->structures->of_kind[kind];
    if (st->grid || st->tree) {
        return st;
    }
    st->dimensions = least(1 + variant(s, "dimensions", 5), 3);
    if (kind == POINT_TREE) {
        const gpuprim_point_tree_desc desc = {.dimensions = st->dimensions};
        called(s, gpuprim_point_tree_create(s->gp, &desc, &st->tree),
               "gpuprim_point_tree_create dimensions=%u", st->dimensions);
    } else {
        st->max_cells = one_in(s, 4) ? most_points(s) : 0;
        const gpuprim_grid_desc desc = {.dimensions = st->dimensions,
                                        .hashed = kind == HASHED_GRID,
                                        .max_cells = st->max_cells};
        called(s, gpuprim_grid_create(s->gp, &desc, &st->grid),
               "gpuprim_grid_create %s dimensions=%u max_cells=%u", name_of(st), st->dimensions,
               st->max_cells);
    }
    return st;
}

void run_structure_destroy(sequence *s) {
    structure *st = created_structure(s, (structure_kind)below(s, STRUCTURE_KINDS));
    destroy(s, st);
    called(s, GPUPRIM_OK, "destroy the %s", name_of(st));
}

/* ---- Builds ---- */

static uint32_t cells_along(space bounds, float cell_size, uint32_t axis) {
    const float cells = (bounds.high[axis] - bounds.low[axis]) / cell_size;
    return greatest((uint32_t)(bounds.periodic[axis] ? floorf(cells) : ceilf(cells)), 1);
}

static uint64_t cells_in(space bounds, float cell_size) {
    return (uint64_t)cells_along(bounds, cell_size, 0) * cells_along(bounds, cell_size, 1) *
           cells_along(bounds, cell_size, 2);
}

/* Given bounds may leave out the outermost points, which a periodic axis wraps. A cell size is a
 * power of two. */
static gpuprim_grid_build_desc choose_cells(sequence *s, structure *next, bool fixed) {
    gpuprim_grid_build_desc desc = {.grid = next->grid};
    const bool bounded = next->kind == DENSE_GRID && (fixed || one_in(s, 2));
    const bool wraps = bounded && variant(s, "periodic", 4) != 0 && one_in(s, 2);
    for (uint32_t axis = 0; bounded && axis < next->dimensions; axis++) {
        desc.bounds_min[axis] = next->extent.low[axis] + 1 - (float)below(s, 3);
        desc.bounds_max[axis] =
            fmaxf(next->extent.high[axis] - 1 + (float)below(s, 3), desc.bounds_min[axis] + 1);
        desc.periodic[axis] = wraps && !one_in(s, 3);
    }
    memcpy(next->bounds.low, desc.bounds_min, sizeof desc.bounds_min);
    memcpy(next->bounds.high, desc.bounds_max, sizeof desc.bounds_max);
    memcpy(next->bounds.periodic, desc.periodic, sizeof desc.periodic);
    if (fixed || one_in(s, 2)) {
        const uint32_t room = next->max_cells ? next->max_cells : greatest(2 * next->max, 1);
        desc.cell_size = (float)(1u << below(s, 3));
        while (cells_in(next->bounds, desc.cell_size) > room) {
            desc.cell_size *= 2;
        }
    } else {
        desc.points_per_cell = (float)below(s, 9);
    }
    next->cell_size = bounded ? desc.cell_size : 0;
    note(s, "bounds=(%g %g %g)-(%g %g %g) cell_size=%g points_per_cell=%g",
         (double)desc.bounds_min[0], (double)desc.bounds_min[1], (double)desc.bounds_min[2],
         (double)desc.bounds_max[0], (double)desc.bounds_max[1], (double)desc.bounds_max[2],
         (double)desc.cell_size, (double)desc.points_per_cell);
    note(s, "periodic=%d%d%d", desc.periodic[0], desc.periodic[1], desc.periodic[2]);
    return desc;
}

/* A build that is only prepared must leave the structure as it was, even if it takes more room. */
static void build(sequence *s, structure *st, bool fixed_cells) {
    note(s, "%s", name_of(st));
    const array points = input_up_to(s, "points", st->dimensions, most_points(s),
                                     (content){are_points, make_points, st});
    const counted count = count_up_to(s, "count", points.items);
    const cloud c = {checked(calloc((size_t)count.value + 1, sizeof(point))), count.value,
                     st->dimensions};
    read_points(s, points, c.count, c.points);
    structure next = *st;
    next.built = true;
    next.only_prepared = false;
    next.max = points.items;
    next.extent = extent_of(c);

    bool replaced;
    if (st->tree) {
        const gpuprim_point_tree_build_desc desc = {st->tree, view_of(points), count.count};
        replaced = RUN(s, gpuprim_point_tree_build, &desc);
    } else {
        gpuprim_grid_build_desc desc = choose_cells(s, &next, fixed_cells);
        desc.points = view_of(points);
        desc.count = count.count;
        replaced = RUN(s, gpuprim_grid_build, &desc);
    }
    next.points =
        sweep_make_in(next.bounds, c, checked(calloc((size_t)c.count + 1, sizeof(sweep_entry))));
    forget_points(s, replaced ? st : &next);
    if (replaced) {
        *st = next;
    } else {
        st->only_prepared = true;
    }
    release_claims(s);
    forget_notes(s);
}

/* In prepare mode, a structure has the sizes of its last prepared build. A call that suits the last
 * real build may not suit those sizes, so it must not be prepared. */
static void prepare_only_if_current(sequence *s, const structure *st) {
    s->must_not_prepare |= st->only_prepared;
}

structure *built_structure(sequence *s, structure_kind kind) {
    structure *st = created_structure(s, kind);
    while (!st->built) {
        build(s, st, false);
    }
    prepare_only_if_current(s, st);
    return st;
}

void run_grid_build(sequence *s) {
    build(s, created_structure(s, one_in(s, 2) ? DENSE_GRID : HASHED_GRID), false);
}

void run_point_tree_build(sequence *s) {
    build(s, created_structure(s, POINT_TREE), false);
}

/* ---- The slots ---- */

gpuprim_point_tree_info info_of(sequence *s, const structure *st) {
    gpuprim_point_tree_info info;
    if (st->tree) {
        require(s, gpuprim_point_tree_get_info(s->gp, st->tree, &info));
        return info;
    }
    gpuprim_grid_info grid;
    require(s, gpuprim_grid_get_info(s->gp, st->grid, &grid));
    return (gpuprim_point_tree_info){grid.buffer,       grid.size,          grid.count,
                                     grid.finite_count, grid.sorted_points, grid.sorted_indices};
}

typedef struct slots_evidence {
    sweep points;
    array indices, records;
} slots_evidence;

/* Every index once, and the finite points first. */
static uint32_t judge_slots(sequence *s, const void *evidence) {
    const slots_evidence *e = evidence;
    const cloud c = e->points.source;
    const uint32_t *indices = load(s, e->indices, c.count);
    const uint32_t *records = load(s, e->records, e->points.count);
    bool *seen = borrow(s, c.count, sizeof *seen);
    for (uint32_t slot = 0; slot < c.count; slot++) {
        const uint32_t index = indices[slot];
        const bool finite = slot < e->points.count;
        if (index >= c.count || seen[index] || point_is_finite(c.points[index]) != finite) {
            return slot;
        }
        seen[index] = true;
        const point kept = space_wrap(&e->points.space, c.points[index]);
        for (uint32_t w = 0; finite && w < 4; w++) {
            const uint32_t word = records[(size_t)4 * slot + w];
            if (w < 3 ? float_of(word) != kept.at[w] : word != index) {
                return slot;
            }
        }
    }
    return GPUPRIM_NONE;
}

void run_structure_read(sequence *s) {
    const structure *st = built_structure(s, (structure_kind)below(s, STRUCTURE_KINDS));
    const gpuprim_point_tree_info info = info_of(s, st);
    called(s, GPUPRIM_OK, "get the info of the %s", name_of(st));
    if (info.count.max != st->max) {
        wrong(s, "call %" PRIu64 " gave count.max %u, not %u", s->calls, info.count.max, st->max);
        return;
    }
    slots_evidence e = {.points = st->points};
    e.records = output(s, "sorted_points", 4, st->max);
    e.indices = output(s, "sorted_indices", 1, st->max);
    if (st->max > 0) {
        copy_foreign(s, info.sorted_points, info.finite_count, e.records);
        leave_open(s, e.records, st->points.count);
        copy_foreign(s, info.sorted_indices, info.count, e.indices);
        leave_open(s, e.indices, st->points.source.count);
    }
    if (st->points.source.count > 0) {
        judge_later(s, e.indices, judge_slots, &e, sizeof e);
    }
}

/* ---- The cells ---- */

static uint32_t cell_of(const structure *st, point p) {
    uint32_t cell = 0;
    for (uint32_t axis = 3; axis-- > 0;) {
        const uint32_t cells = cells_along(st->bounds, st->cell_size, axis);
        const float place = floorf((p.at[axis] - st->bounds.low[axis]) / st->cell_size);
        cell = cell * cells + least((uint32_t)fmaxf(place, 0), cells - 1);
    }
    return cell;
}

/* The cells are predictable only if the build was given both bounds and a cell size. */
void run_grid_export(sequence *s) {
    structure *st = created_structure(s, DENSE_GRID);
    while (st->cell_size == 0) {
        build(s, st, true);
    }
    prepare_only_if_current(s, st);
    const uint32_t cells = (uint32_t)cells_in(st->bounds, st->cell_size);
    const uint32_t slots = 1 + variant(s, "slots_per_cell", 6);
    note(s, "slots_per_cell=%u", slots);
    gpuprim_grid_info info;
    require(s, gpuprim_grid_get_info(s->gp, st->grid, &info));
    const uint32_t room = greatest(info.cell_count.max, cells);
    const array out_indices = optional_output(s, "out_indices", slots, room);
    const array out_loads =
        !out_indices.home || uses(s, "out_loads") ? output(s, "out_loads", 1, room) : (array){0};
    const array out_overflow = optional_word(s, "out_overflow");
    const gpuprim_grid_export_desc desc = {st->grid, slots, view_of(out_loads),
                                           view_of(out_indices), view_of(out_overflow)};
    if (!RUN(s, gpuprim_grid_export, &desc)) {
        return;
    }
    uint32_t *loads = borrow_words(s, cells);
    uint32_t *indices = borrow_words(s, (size_t)cells * slots);
    memset(indices, 0xFF, (size_t)cells * slots * sizeof *indices);
    uint32_t overflow = 0;
    for (uint32_t i = 0; i < st->points.source.count; i++) {
        const point p = st->points.source.points[i];
        if (point_is_finite(p)) {
            const size_t cell = cell_of(st, space_wrap(&st->bounds, p));
            if (loads[cell] < slots) {
                indices[cell * slots + loads[cell]++] = i;
            } else {
                overflow++;
            }
        }
    }
    s->faults |= overflow > 0 ? GPUPRIM_FAULT_OUTPUT_FULL : 0;
    store(s, out_indices, cells, indices);
    store(s, out_loads, cells, loads);
    store_word(s, out_overflow, overflow);
}

/* Builds and refits of the BVHs. */
#include "bvhs.h"
#include "operations.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_ITEMS = 20000,   /* the model tests them all for each query */
    MOST_WALLS = 1 << 16, /* likewise, of all instances together */
    MESHES = 2
};

static const item_box nowhere = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
static const char *const names[] = {"first mesh", "second mesh", "instances", "boxes"};

typedef struct bvhs {
    modelled_bvh of_role[BVH_ROLES];
} bvhs;

/* ---- Lifetime ---- */

static void forget_contents(sequence *s, bvh_contents c) {
    free_later(s, c.walls);
    free_later(s, c.boxes);
}

static void destroy(sequence *s, modelled_bvh *b) {
    gpuprim_bvh_destroy(s->gp, b->handle);
    forget_contents(s, b->contents);
    *b = (modelled_bvh){0};
}

void bvhs_create(sequence *s) {
    s->bvhs = checked(calloc(1, sizeof *s->bvhs));
}

void bvhs_destroy(sequence *s) {
    for (bvh_role role = FIRST_MESH; role < BVH_ROLES; role++) {
        destroy(s, &s->bvhs->of_role[role]);
    }
    free(s->bvhs);
}

static modelled_bvh *created_bvh(sequence *s, bvh_role role) {
    modelled_bvh *b = &s->bvhs->of_role[role];
    if (!b->handle) {
        b->role = role;
        called(s, gpuprim_bvh_create(s->gp, &(gpuprim_bvh_desc){names[role]}, &b->handle),
               "gpuprim_bvh_create %s", names[role]);
    }
    return b;
}

void run_bvh_destroy(sequence *s) {
    const bvh_role role = (bvh_role)below(s, BVH_ROLES);
    destroy(s, created_bvh(s, role));
    called(s, GPUPRIM_OK, "gpuprim_bvh_destroy %s", names[role]);
}

/* ---- Items ---- */

/* A build in the making. The items from `live` on have input, but will not be found. */
typedef struct draft {
    gpuprim_bvh_build_desc desc;
    bvh_contents contents;
    uint32_t live;
    bool flawed;
} draft;

static void include(item_box *b, const float point[3]) {
    for (size_t axis = 0; axis < 3; axis++) {
        b->low[axis] = fminf(b->low[axis], point[axis]);
        b->high[axis] = fmaxf(b->high[axis], point[axis]);
    }
}

/* Picks a place in a cube that has about as many places as there are items. */
static void choose_place(sequence *s, uint32_t items, float out_place[3]) {
    for (size_t axis = 0; axis < 3; axis++) {
        out_place[axis] = (float)below(s, 2 + (uint32_t)cbrtf((float)items)) - 3;
    }
}

static float some_sign(sequence *s) {
    return one_in(s, 2) ? 1 : -1;
}

/* Now and then makes one of the item's floats NaN. Returns whether the item can be found. */
static bool survives(sequence *s, const draft *d, uint32_t item, float *floats, uint32_t count) {
    const bool spoiled = d->flawed && one_in(s, 16);
    if (spoiled) {
        floats[below(s, count)] = one_in(s, 2) ? NAN : -NAN;
    }
    return !spoiled && item < d->live;
}

/* An item whose index will be out of range, or GPUPRIM_NONE. */
static uint32_t choose_stray(sequence *s, const draft *d) {
    if (d->live == 0 || !may_provoke(s, GPUPRIM_FAULT_INDEX_RANGE)) {
        return GPUPRIM_NONE;
    }
    s->call_faults |= GPUPRIM_FAULT_INDEX_RANGE;
    return below(s, d->live);
}

static gpuprim_view floats_from(sequence *s, const char *field, uint32_t width, uint32_t items,
                                const float *floats) {
    const size_t count = (size_t)width * items;
    return view_of(input_from(s, field, width, items,
                              memcpy(borrow_words(s, count), floats, count * sizeof *floats)));
}

/* The indices list the triangles backwards. With 16-bit indices, each triangle is padded to two
 * words. */
static void add_indices(sequence *s, draft *d, uint32_t stray) {
    const uint32_t max = d->contents.max;
    const bool narrow = variant(s, "index_size", 2) == 0;
    const uint32_t width = narrow ? 2 : 3;
    uint32_t *words = borrow_words(s, (size_t)width * max);
    for (size_t item = 0; item < max; item++) {
        for (uint32_t corner = 0; corner < 3; corner++) {
            const uint32_t index = item == stray && corner == stray % 3
                                       ? 3 * max
                                       : 3 * (max - 1 - (uint32_t)item) + corner;
            words[width * item + (narrow ? corner / 2 : corner)] |=
                narrow ? index << 16 * (corner % 2) : index;
        }
    }
    const array indices = input_from(s, "indices", width, max, words);
    d->desc.indices = view_of(indices);
    d->desc.indices.stride = (size_t)4 * indices.stride;
    d->desc.index_size = narrow ? 2 : 4;
    d->desc.vertex_count = 3 * max;
    note(s, "index_size=%zu", d->desc.index_size);
}

static void make_triangles(sequence *s, draft *d) {
    bvh_contents *c = &d->contents;
    const bool indexed = uses(s, "indices");
    const uint32_t stray = indexed ? choose_stray(s, d) : GPUPRIM_NONE;
    float *vertices = borrow(s, c->max, sizeof(float[9]));
    c->walls = checked(calloc((size_t)c->max + 1, sizeof *c->walls));
    for (uint32_t item = 0; item < c->max; item++) {
        wall w = {.triangle = item};
        choose_place(s, c->max, w.corner);
        float *v = vertices + (size_t)9 * (indexed ? c->max - 1 - item : item);
        for (size_t i = 0; i < 9; i++) {
            v[i] = w.corner[i % 3];
        }
        v[4] += w.legs[0] = some_sign(s);
        v[8] += w.legs[1] = some_sign(s);
        if (survives(s, d, item, v, 9) && item != stray) {
            c->walls[c->wall_count++] = w;
            include(&c->boxes[item], v + 3);
            include(&c->boxes[item], v + 6);
        }
    }
    d->desc.vertices = floats_from(s, "vertices", 3, 3 * c->max, vertices);
    if (indexed) {
        add_indices(s, d, stray);
    }
}

static void make_boxes(sequence *s, draft *d) {
    bvh_contents *c = &d->contents;
    float *corners = borrow(s, c->max, sizeof(float[6]));
    for (uint32_t item = 0; item < c->max; item++) {
        float *low = corners + (size_t)6 * item;
        choose_place(s, c->max, low);
        for (size_t axis = 0; axis < 3; axis++) {
            low[3 + axis] = low[axis] + (float)below(s, 2);
        }
        if (survives(s, d, item, low, 6)) {
            include(&c->boxes[item], low);
            include(&c->boxes[item], low + 3);
        }
    }
    d->desc.boxes = floats_from(s, "boxes", 6, c->max, corners);
}

static void move_point(const float rows[12], const float from[3], float out_point[3]) {
    for (size_t axis = 0; axis < 3; axis++) {
        out_point[axis] = rows[5 * axis] * from[axis] + rows[4 * axis + 3];
    }
}

static void add_instance(bvh_contents *c, uint32_t item, const float rows[12],
                         const bvh_contents *mesh) {
    for (uint32_t i = 0; i < mesh->wall_count; i++) {
        const wall from = mesh->walls[i];
        wall *w = &c->walls[c->wall_count++];
        *w = (wall){{0}, {rows[5] * from.legs[0], rows[10] * from.legs[1]}, item, from.triangle};
        move_point(rows, from.corner, w->corner);
    }
    for (int end = 0; end < 2 && mesh->wall_count > 0; end++) {
        float point[3];
        move_point(rows, end ? mesh->bounds.high : mesh->bounds.low, point);
        include(&c->boxes[item], point);
    }
}

static uint32_t largest_mesh(const sequence *s) {
    return greatest(s->bvhs->of_role[FIRST_MESH].contents.wall_count,
                    s->bvhs->of_role[SECOND_MESH].contents.wall_count);
}

static void make_instances(sequence *s, draft *d) {
    bvh_contents *c = &d->contents;
    const bool indexed = uses(s, "mesh_indices");
    const uint32_t stray = indexed ? choose_stray(s, d) : GPUPRIM_NONE;
    const uint32_t first = one_in(s, 4);
    const gpuprim_bvh **handles = borrow(s, MESHES, sizeof(void *));
    d->desc.meshes = handles;
    d->desc.mesh_count = indexed ? MESHES : 1;
    for (uint32_t i = 0; i < MESHES; i++) {
        handles[i] = s->bvhs->of_role[first ^ i].handle;
    }
    note(s, "meshes=%u, from the %s", d->desc.mesh_count, names[first]);

    float *transforms = borrow(s, c->max, sizeof(float[12]));
    uint32_t *indices = borrow_words(s, c->max);
    c->walls = checked(calloc((size_t)c->max * largest_mesh(s) + 1, sizeof *c->walls));
    for (uint32_t item = 0; item < c->max; item++) {
        float *rows = transforms + (size_t)12 * item;
        float place[3];
        choose_place(s, c->max * (largest_mesh(s) + 1), place);
        for (size_t axis = 0; axis < 3; axis++) {
            rows[5 * axis] = some_sign(s);
            rows[4 * axis + 3] = place[axis];
        }
        indices[item] = item == stray ? MESHES : below(s, d->desc.mesh_count);
        if (survives(s, d, item, rows, 12) && item != stray) {
            add_instance(c, item, rows, &s->bvhs->of_role[first ^ indices[item]].contents);
        }
    }
    d->desc.transforms = floats_from(s, "transforms", 12, c->max, transforms);
    if (indexed) {
        d->desc.mesh_indices = view_of(input_from(s, "mesh_indices", 1, c->max, indices));
    }
}

static item_box bounds_of(const bvh_contents *c) {
    item_box bounds = nowhere;
    for (uint32_t item = 0; item < c->count; item++) {
        if (c->boxes[item].low[0] != INFINITY) {
            include(&bounds, c->boxes[item].low);
            include(&bounds, c->boxes[item].high);
        }
    }
    return bounds.low[0] != INFINITY ? bounds : (item_box){0};
}

/* ---- Builds and refits ---- */

static modelled_bvh *built_bvh(sequence *s, bvh_role role);

static uint32_t most_items_of(const sequence *s, bvh_role role) {
    const uint32_t most = least(s->options.max_items / 4, MOST_ITEMS);
    return role == INSTANCES ? least(most, MOST_WALLS / (largest_mesh(s) + 1)) : most;
}

/* A refit's count may differ from the build's if the batch allows that fault. One of the two is
 * then below the max, and so on the GPU. */
static draft start_draft(sequence *s, const modelled_bvh *b, bool refit) {
    const bvh_contents old = b->contents;
    const uint32_t max = refit ? old.max : some_size(s, most_items_of(s, b->role));
    const counted count = !refit || may_provoke(s, GPUPRIM_FAULT_COUNT_CHANGED)
                              ? count_up_to(s, "count", max)
                              : count_of(s, "count", old.count, max);
    draft d = {.desc = {.bvh = b->handle, .count = count.count, .refit = refit},
               .contents = {.max = max, .count = refit ? old.count : count.value},
               .flawed = one_in(s, 4)};
    d.live = least(count.value, d.contents.count);
    s->call_faults |= count.value != d.contents.count ? GPUPRIM_FAULT_COUNT_CHANGED : 0;
    d.contents.boxes = checked(calloc((size_t)max + 1, sizeof(item_box)));
    for (uint32_t item = 0; item < max; item++) {
        d.contents.boxes[item] = nowhere;
    }
    return d;
}

/* A build that is only prepared must leave the BVH as it was, even if it takes more room. */
static void build(sequence *s, modelled_bvh *b, bool refit) {
    for (bvh_role mesh = FIRST_MESH; b->role == INSTANCES && mesh <= SECOND_MESH; mesh++) {
        built_bvh(s, mesh);
    }
    refit &= b->contents.max <= most_items_of(s, b->role); /* meshes may have grown */
    const bool thorough = one_in(s, 3);
    note(s, "%s refit=%d thorough=%d", names[b->role], refit, thorough);
    draft d = start_draft(s, b, refit);
    d.desc.thorough = thorough;
    (b->role == BOXES ? make_boxes : b->role == INSTANCES ? make_instances : make_triangles)(s, &d);
    d.contents.bounds = bounds_of(&d.contents);

    const bool replaced = RUN(s, gpuprim_bvh_build, &d.desc);
    forget_contents(s, replaced ? b->contents : d.contents);
    b->contents = replaced ? d.contents : b->contents;
    b->built |= replaced;
    b->only_prepared = refit ? b->only_prepared : !replaced;
    release_claims(s);
    forget_notes(s);
}

/* In prepare mode, a BVH has the sizes of its last prepared build. A call that suits the last real
 * build may not suit those sizes, so it must not be prepared. */
static modelled_bvh *built_bvh(sequence *s, bvh_role role) {
    modelled_bvh *b = created_bvh(s, role);
    while (!b->built) {
        build(s, b, false);
    }
    s->must_not_prepare |= b->only_prepared;
    return b;
}

const modelled_bvh *bvh_to_query(sequence *s, bvh_role role) {
    const modelled_bvh *b = built_bvh(s, role);
    note(s, "%s", names[role]);
    return b;
}

void run_bvh_build(sequence *s) {
    build(s, created_bvh(s, (bvh_role)below(s, BVH_ROLES)), false);
}

void run_bvh_refit(sequence *s) {
    build(s, built_bvh(s, (bvh_role)below(s, BVH_ROLES)), true);
}

/* The input of a BVH's build or refit, and the contents that it should give. */
#include "bvhs.h"

#include <math.h>
#include <stdlib.h>

static const item_box nowhere = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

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

/* ---- Triangles ---- */

/* The indices list the triangles backwards. With 16-bit indices, each triangle is padded to two
 * words. */
static void add_indices(sequence *s, draft *d, uint32_t stray) {
    const uint32_t max = d->desc.count.max;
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
    const uint32_t max = d->desc.count.max;
    const bool indexed = uses(s, "indices");
    const uint32_t stray = indexed ? choose_stray(s, d) : GPUPRIM_NONE;
    float *vertices = borrow(s, max, sizeof(float[9]));
    c->walls = checked(calloc((size_t)max + 1, sizeof *c->walls));
    for (uint32_t item = 0; item < max; item++) {
        wall w = {.axes = {1, 2}, .forward = 1, .triangle = item};
        choose_place(s, max, w.corner);
        float *v = vertices + (size_t)9 * (indexed ? max - 1 - item : item);
        for (size_t i = 0; i < 9; i++) {
            v[i] = w.corner[i % 3];
        }
        v[4] += w.legs[0] = some_sign(s);
        v[8] += w.legs[1] = some_sign(s);
        w.front = w.legs[0] * w.legs[1];
        if (survives(s, d, item, v, 9) && item != stray) {
            c->walls[c->wall_count++] = w;
            include(&c->boxes[item], v + 3);
            include(&c->boxes[item], v + 6);
        }
    }
    d->desc.vertices = floats_from(s, "vertices", 3, 3 * max, vertices);
    if (indexed) {
        add_indices(s, d, stray);
    }
}

static void set_segments(sequence *s, draft *d, division segments) {
    const array offsets =
        input_from(s, "segments.offsets", 1, segments.count + 1, segments.offsets);
    d->desc.segments = (gpuprim_segments){view_of(offsets), {.max = segments.count}};
}

static void divide(sequence *s, draft *d) {
    const uint32_t count = d->contents.count;
    const uint32_t first = one_in(s, 3) ? below(s, count / 2 + 1) : 0;
    const uint32_t end = count - (one_in(s, 3) ? below(s, count - first + 1) : 0);
    division *segments = &d->contents.segments;
    *segments =
        make_division(&s->random, (division_pattern)below(s, DIVISION_PATTERNS), first, end);
    segments->count = least(segments->count, most_items(s, 1) - 1);
    d->refused = may_provoke(s, GPUPRIM_FAULT_INDEX_RANGE);
    if (d->refused && segments->count > 0 && count > 0) {
        spoil_division(&s->random, (division_flaw)below(s, DIVISION_FLAWS), *segments, count);
    } else if (d->refused) {
        segments->offsets[0] = count + 1;
    }
    s->call_faults |= d->refused ? GPUPRIM_FAULT_INDEX_RANGE : 0;
    set_segments(s, d, *segments);
}

static uint32_t *copy_offsets(division from, uint32_t *to) {
    return memcpy(to, from.offsets, ((size_t)from.count + 1) * sizeof *to);
}

/* A refit keeps the build's segments, whether it is given those, others or none. */
static void keep_segments(sequence *s, draft *d, division built) {
    uint32_t *kept = checked(calloc((size_t)built.count + 1, sizeof *kept));
    d->contents.segments = (division){copy_offsets(built, kept), built.count};
    if (one_in(s, 3)) {
        return;
    }
    uint32_t *given = copy_offsets(built, borrow_words(s, (size_t)built.count + 1));
    if (built.count > 0 && may_provoke(s, GPUPRIM_FAULT_COUNT_CHANGED)) {
        const uint32_t changed = below(s, built.count + 1);
        given[changed] ^= 1u << below(s, 32);
        s->call_faults |= GPUPRIM_FAULT_COUNT_CHANGED;
    }
    set_segments(s, d, (division){given, built.count});
}

/* ---- Boxes ---- */

static void make_boxes(sequence *s, draft *d) {
    const uint32_t max = d->desc.count.max;
    d->desc.padded_boxes = one_in(s, 2);
    note(s, "padded_boxes=%d", d->desc.padded_boxes);
    const uint32_t width = d->desc.padded_boxes ? 4 : 3;
    float *floats = borrow(s, max, sizeof(float[8]));
    for (uint32_t item = 0; item < max; item++) {
        float corners[6];
        choose_place(s, max, corners);
        for (size_t axis = 0; axis < 3; axis++) {
            corners[3 + axis] = corners[axis] + (float)below(s, 2);
        }
        if (survives(s, d, item, corners, 6)) {
            include(&d->contents.boxes[item], corners);
            include(&d->contents.boxes[item], corners + 3);
        }
        for (size_t i = 0; i < (size_t)2 * width; i++) {
            floats[(size_t)2 * width * item + i] =
                i % width < 3 ? corners[i / width * 3 + i % width] : NAN;
        }
    }
    d->desc.boxes = floats_from(s, "boxes", 2 * width, max, floats);
}

/* ---- Instances ---- */

/* What an index into the list of meshes names. */
typedef struct listed_mesh {
    const wall *begin, *end;
} listed_mesh;

static const wall *first_wall_from(const bvh_contents *c, uint32_t triangle) {
    uint32_t low = 0;
    for (uint32_t high = c->wall_count; low < high;) {
        const uint32_t middle = (low + high) / 2;
        if (c->walls[middle].triangle < triangle) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return c->walls + low;
}

/* An outdated BVH may stand for more meshes than it holds. The others are empty. */
static listed_mesh mesh_of(const bvh_contents *c, uint32_t index) {
    if (c->wall_count == 0 || index >= greatest(c->segments.count, 1)) {
        return (listed_mesh){0};
    }
    const uint32_t *offsets =
        c->segments.count > 0 ? c->segments.offsets + index : (const uint32_t[]){0, c->count};
    return (listed_mesh){first_wall_from(c, offsets[0]), first_wall_from(c, offsets[1])};
}

/* Sets the descriptor's list, and returns the meshes that it stands for. */
static const listed_mesh *list_meshes(sequence *s, draft *d, const modelled_bvh *const *list,
                                      uint32_t length, uint32_t *out_count) {
    const gpuprim_bvh **handles = borrow(s, length, sizeof(void *));
    uint32_t count = 0;
    for (uint32_t i = 0; i < length; i++) {
        handles[i] = list[i] ? list[i]->handle : NULL;
        count += list[i] ? list[i]->meshes : 1;
    }
    d->desc.meshes = handles;
    d->desc.mesh_count = length;
    listed_mesh *meshes = borrow(s, count, sizeof *meshes), *next = meshes;
    for (uint32_t i = 0; i < length; i++) {
        for (uint32_t index = 0; list[i] && index < list[i]->meshes; index++) {
            *next++ = mesh_of(&list[i]->contents, index);
        }
        next += !list[i];
    }
    *out_count = count;
    return meshes;
}

/* Where the transform takes that axis of its mesh. */
static uint32_t axis_after(const float rows[12], uint32_t axis) {
    return axis != 0 && rows[5] == 0 ? 3 - axis : axis;
}

static wall moved(const float rows[12], const wall *from) {
    wall w = {.forward = rows[0], .front = rows[0] * from->front, .triangle = from->triangle};
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float *row = rows + (size_t)4 * axis_after(rows, axis);
        w.corner[axis_after(rows, axis)] = row[axis] * from->corner[axis] + row[3];
        if (axis > 0) {
            w.axes[axis - 1] = axis_after(rows, axis);
            w.legs[axis - 1] = row[axis] * from->legs[axis - 1];
        }
    }
    return w;
}

static void add_instance(bvh_contents *c, uint32_t item, uint32_t mask, const float rows[12],
                         listed_mesh mesh) {
    for (const wall *from = mesh.begin; from != mesh.end; from++) {
        wall *w = &c->walls[c->wall_count++];
        *w = moved(rows, from);
        w->instance = item;
        w->mask = mask;
        float far[3] = {w->corner[0], w->corner[1], w->corner[2]};
        far[w->axes[0]] += w->legs[0];
        far[w->axes[1]] += w->legs[1];
        include(&c->boxes[item], w->corner);
        include(&c->boxes[item], far);
    }
}

static void choose_transform(sequence *s, uint32_t walls, float out_rows[12]) {
    float place[3];
    choose_place(s, walls, place);
    const bool swaps = one_in(s, 3);
    for (size_t axis = 0; axis < 3; axis++) {
        out_rows[4 * axis + (swaps && axis != 0 ? 3 - axis : axis)] = some_sign(s);
        out_rows[4 * axis + 3] = place[axis];
    }
}

static void add_transforms(sequence *s, draft *d, const float *rows) {
    const uint32_t max = d->desc.count.max;
    d->desc.column_major = one_in(s, 2);
    note(s, "column_major=%d", d->desc.column_major);
    float *columns = borrow(s, max, sizeof(float[16]));
    for (size_t i = 0; i < (size_t)16 * max; i++) {
        columns[i] = i % 4 < 3 ? rows[i / 16 * 12 + i % 4 * 4 + i / 4 % 4] : NAN;
    }
    d->desc.transforms = d->desc.column_major ? floats_from(s, "transforms", 16, max, columns)
                                              : floats_from(s, "transforms", 12, max, rows);
}

static void make_instances(sequence *s, draft *d, const modelled_bvh *const *list,
                           uint32_t length) {
    bvh_contents *c = &d->contents;
    const uint32_t max = d->desc.count.max;
    uint32_t mesh_count = 0, largest = 0;
    const listed_mesh *meshes = list_meshes(s, d, list, length, &mesh_count);
    for (uint32_t i = 0; i < mesh_count; i++) {
        largest =
            greatest(largest, meshes[i].end ? (uint32_t)(meshes[i].end - meshes[i].begin) : 0);
    }
    const bool indexed = length > 1 || mesh_count > 1 || one_in(s, 2), masked = one_in(s, 2);
    const uint32_t stray = indexed ? choose_stray(s, d) : GPUPRIM_NONE;
    s->call_faults |= mesh_count == 0 && d->live > 0 ? GPUPRIM_FAULT_INDEX_RANGE : 0;

    float *transforms = borrow(s, max, sizeof(float[12]));
    uint32_t *indices = borrow_words(s, max), *masks = borrow_words(s, max);
    c->walls = checked(calloc((size_t)max * largest + 1, sizeof *c->walls));
    for (uint32_t item = 0; item < max; item++) {
        float *rows = transforms + (size_t)12 * item;
        choose_transform(s, max * (largest + 1), rows);
        indices[item] = item == stray ? mesh_count : below(s, greatest(mesh_count, 1));
        masks[item] = masked ? some_mask(s) : UINT32_MAX;
        if (survives(s, d, item, rows, 12) && indices[item] < mesh_count && masks[item] != 0) {
            add_instance(c, item, masks[item], rows, meshes[indices[item]]);
        }
    }
    add_transforms(s, d, transforms);
    if (indexed) {
        d->desc.mesh_indices = view_of(input_from(s, "mesh_indices", 1, max, indices));
    }
    if (masked) {
        d->desc.masks = view_of(input_from(s, "masks", 1, max, masks));
    }
}

uint32_t some_mask(sequence *s) {
    static const uint32_t masks[] = {0, 1, 2, 3, 0x80000000u, 0x80000100u, UINT32_MAX};
    return masks[below(s, LENGTH(masks))];
}

/* ---- Drafts ---- */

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

/* A refit's count may differ from the build's if the batch allows that fault. One of the two is
 * then below the max, and so on the GPU. */
static draft start_draft(sequence *s, const modelled_bvh *b, bool refit, uint32_t max) {
    const uint32_t built = least(b->contents.count, max);
    const counted count = !refit || may_provoke(s, GPUPRIM_FAULT_COUNT_CHANGED)
                              ? count_up_to(s, "count", max)
                              : count_of(s, "count", built, max);
    draft d = {.desc = {.bvh = b->handle, .count = count.count, .refit = refit},
               .contents.count = refit ? built : count.value,
               .flawed = one_in(s, 4)};
    d.desc.thorough = one_in(s, 3);
    note(s, "refit=%d thorough=%d", refit, d.desc.thorough);
    d.live = least(count.value, d.contents.count);
    s->call_faults |= count.value != d.contents.count ? GPUPRIM_FAULT_COUNT_CHANGED : 0;
    d.contents.boxes = checked(calloc((size_t)max + 1, sizeof(item_box)));
    for (uint32_t item = 0; item < max; item++) {
        d.contents.boxes[item] = nowhere;
    }
    return d;
}

draft make_draft(sequence *s, const modelled_bvh *b, bool refit, uint32_t max,
                 const modelled_bvh *const *list, uint32_t length) {
    draft d = start_draft(s, b, refit, max);
    if (b->role == BOXES) {
        make_boxes(s, &d);
    } else if (b->role == INSTANCES) {
        make_instances(s, &d, list, length);
    } else {
        make_triangles(s, &d);
        if (!refit && one_in(s, 2)) {
            divide(s, &d);
        } else if (refit && b->contents.segments.offsets && !b->outdated) {
            keep_segments(s, &d, b->contents.segments);
        }
    }
    d.contents.bounds = bounds_of(&d.contents);
    return d;
}

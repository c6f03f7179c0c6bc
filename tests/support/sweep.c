#include "sweep.h"

#include "gpuprim/spatial.h"
#include "graphs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int by_x(const void *a, const void *b) {
    float first = ((const sweep_entry *)a)->p.at[0];
    float second = ((const sweep_entry *)b)->p.at[0];
    return (first > second) - (first < second);
}

sweep sweep_make(cloud source, sweep_entry *memory) {
    return sweep_make_in((space){0}, source, memory);
}

sweep sweep_make_in(space where, cloud source, sweep_entry *memory) {
    sweep s = {.source = source, .entries = memory, .space = where};
    for (uint32_t i = 0; i < source.count; i++) {
        if (point_is_finite(source.points[i])) {
            s.entries[s.count++] = (sweep_entry){space_wrap(&where, source.points[i]), i};
        }
    }
    qsort(s.entries, s.count, sizeof *s.entries, by_x);
    return s;
}

static float wrapped_distance2(const sweep *s, point a, point b) {
    const bool *periodic = s->space.periodic;
    return periodic[0] || periodic[1] || periodic[2]
               ? point_distance2(space_delta(&s->space, a, b), (point){0})
               : point_distance2(a, b);
}

float sweep_distance2(const sweep *s, point a, point b) {
    return wrapped_distance2(s, space_wrap(&s->space, a), space_wrap(&s->space, b));
}

/* Yields the entries in order of their distance in x. Those from `left` up to `right` are done. If
 * x is periodic, `left` and `right` may pass the array's ends, into the next periodic image. */
typedef struct front {
    const sweep *s;
    sweep_query query;
    int64_t left, right;
} front;

static front front_start(const sweep *s, sweep_query query) {
    if (!point_is_finite(query.position)) {
        return (front){s, query, 0, s->count};
    }
    query.position = space_wrap(&s->space, query.position);
    uint32_t low = 0;
    for (uint32_t high = s->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (s->entries[middle].p.at[0] < query.position.at[0]) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return (front){s, query, low, low};
}

/* The entry at that place, or null if there is none or its x alone rules it out. */
static const sweep_entry *in_reach(const front *f, int64_t place) {
    const sweep *s = f->s;
    const int image = (place >= s->count) - (place < 0);
    if (f->right - f->left == s->count || (image != 0 && !s->space.periodic[0])) {
        return NULL;
    }
    const sweep_entry *entry = &s->entries[place - image * (int64_t)s->count];
    float delta = entry->p.at[0] - f->query.position.at[0];
    delta += (float)image * (s->space.high[0] - s->space.low[0]);
    float square = delta * delta;
    return square <= f->query.radius2 ? entry : NULL;
}

/* The next entry within query.radius2, which may shrink between calls; or null. */
static const sweep_entry *front_next(front *f, float *out_distance2) {
    for (;;) {
        const sweep_entry *left = in_reach(f, f->left - 1);
        const sweep_entry *right = in_reach(f, f->right);
        if (!left && !right) {
            return NULL;
        }
        bool go_left = left && (!right || (f->right - f->left) % 2 == 0);
        const sweep_entry *entry = go_left ? left : right;
        f->left -= go_left;
        f->right += !go_left;
        *out_distance2 = wrapped_distance2(f->s, f->query.position, entry->p);
        if (*out_distance2 <= f->query.radius2 && entry->index != f->query.skip) {
            return entry;
        }
    }
}

uint32_t sweep_nearest(const sweep *s, sweep_query query, uint32_t k, float *out_distances2) {
    front f = front_start(s, query);
    uint32_t count = 0;
    float distance2;
    while (front_next(&f, &distance2)) {
        uint32_t at = count < k ? count++ : k - 1;
        for (; at > 0 && out_distances2[at - 1] > distance2; at--) {
            out_distances2[at] = out_distances2[at - 1];
        }
        out_distances2[at] = distance2;
        if (count == k) {
            f.query.radius2 = nextafterf(out_distances2[k - 1], -1);
        }
    }
    return count;
}

sweep_sphere sweep_within(const sweep *s, sweep_query query, const float *values) {
    front f = front_start(s, query);
    sweep_sphere sphere = {0};
    float distance2;
    for (const sweep_entry *e = front_next(&f, &distance2); e; e = front_next(&f, &distance2)) {
        sphere.count++;
        sphere.farthest2 = fmaxf(sphere.farthest2, distance2);
        for (size_t i = 0; values && i < 4; i++) {
            sphere.sum[i] += values[4 * (size_t)e->index + i];
        }
    }
    return sphere;
}

void sweep_list(const sweep *s, sweep_query query, uint32_t *out_indices) {
    front f = front_start(s, query);
    float distance2;
    for (const sweep_entry *e = front_next(&f, &distance2); e; e = front_next(&f, &distance2)) {
        *out_indices++ = e->index;
    }
}

/* Clusters need every point's neighbours, which is too slow in one sweep of a large cloud. So each
 * band of y, with those points beside it that are in reach, has a sweep of its own. */
static void join_band(const sweep *s, float radius2, float low, float high, sweep_entry *memory,
                      uint32_t *labels) {
    sweep band = {.entries = memory, .space = s->space};
    for (uint32_t i = 0; i < s->count; i++) {
        const float y = s->entries[i].p.at[1];
        if ((y >= low && y <= high) ||
            wrapped_distance2(s, (point){{0, y}}, (point){{0, high}}) <= radius2 ||
            wrapped_distance2(s, (point){{0, y}}, (point){{0, low}}) <= radius2) {
            band.entries[band.count++] = s->entries[i];
        }
    }
    for (const sweep_entry *own = band.entries; own < band.entries + band.count; own++) {
        const float y = own->p.at[1];
        const bool repeats = own > band.entries && own[-1].p.at[0] == own->p.at[0] &&
                             own[-1].p.at[1] == y && own[-1].p.at[2] == own->p.at[2];
        if (repeats) {
            labels_join(labels, own[-1].index, own->index);
        } else if (y >= low && y <= high) {
            front f = front_start(&band, (sweep_query){own->p, radius2, own->index});
            float distance2;
            for (const sweep_entry *e; (e = front_next(&f, &distance2)) != NULL;) {
                labels_join(labels, own->index, e->index);
            }
        }
    }
}

uint32_t sweep_clusters(const sweep *s, float radius2, uint32_t *out_labels) {
    sweep_entry *memory = calloc((size_t)s->count + 1, sizeof *memory);
    if (!memory) {
        abort();
    }
    memset(out_labels, 0xFF, s->source.count * sizeof *out_labels);
    float low = INFINITY;
    float top = -INFINITY;
    for (uint32_t i = 0; i < s->count; i++) {
        out_labels[s->entries[i].index] = s->entries[i].index;
        low = fminf(low, s->entries[i].p.at[1]);
        top = fmaxf(top, s->entries[i].p.at[1]);
    }
    for (uint32_t bands = s->count / 8192 + 1; bands > 0; bands--) {
        const float high = bands == 1 ? top : (float)(low + ((double)top - low) / bands);
        join_band(s, radius2, low, high, memory, out_labels);
        low = high;
    }
    free(memory);
    return labels_finish(out_labels, s->source.count);
}

static int by_value(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

static bool all_different(const uint32_t *indices, uint32_t count) {
    uint32_t *sorted = calloc((size_t)count + 1, sizeof *sorted);
    if (!sorted) {
        return false;
    }
    memcpy(sorted, indices, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, by_value);
    bool different = true;
    for (uint32_t i = 1; i < count; i++) {
        different &= sorted[i - 1] != sorted[i];
    }
    free(sorted);
    return different;
}

/* NaN for an index that the query must not give. */
static float distance2_of(const sweep *s, sweep_query query, uint32_t index) {
    if (index >= s->source.count || index == query.skip ||
        !point_is_finite(s->source.points[index])) {
        return NAN;
    }
    return sweep_distance2(s, query.position, s->source.points[index]);
}

bool sweep_is_nearest(const sweep *s, sweep_query query, uint32_t k, const uint32_t *indices,
                      const float *distances2) {
    float expected[GPUPRIM_MAX_K];
    uint32_t count = sweep_nearest(s, query, k, expected);
    bool right = all_different(indices, count);
    for (uint32_t i = 0; i < k; i++) {
        right &= i < count ? distance2_of(s, query, indices[i]) == expected[i]
                           : indices[i] == GPUPRIM_NONE;
        right &= !distances2 || distances2[i] == (i < count ? expected[i] : INFINITY);
    }
    return right;
}

bool sweep_is_within(const sweep *s, sweep_query query, uint32_t count, const uint32_t *indices,
                     const float *distances2) {
    bool right = count == sweep_within(s, query, NULL).count && all_different(indices, count);
    for (uint32_t i = 0; right && i < count; i++) {
        float distance2 = distance2_of(s, query, indices[i]);
        right = distance2 <= query.radius2 && (!distances2 || distances2[i] == distance2);
    }
    return right;
}

bool sweep_is_sphere(const sweep *s, sweep_query query, uint32_t k, float radius2, uint32_t count,
                     const float *values, const float *sum) {
    bool right = radius2 <= query.radius2;
    if (count >= k) {
        query.radius2 = radius2;
    }
    sweep_sphere sphere = sweep_within(s, query, values);
    right &= sphere.count == count && sphere.farthest2 == radius2;
    for (size_t i = 0; sum && i < 4; i++) {
        right &= fabs(sum[i] - sphere.sum[i]) <= 1e-4 * fabs(sphere.sum[i]);
    }
    return right;
}

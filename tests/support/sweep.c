#include "sweep.h"

#include "gpuprim/spatial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int by_x(const void *a, const void *b) {
    float first = ((const sweep_entry *)a)->p.at[0];
    float second = ((const sweep_entry *)b)->p.at[0];
    return (first > second) - (first < second);
}

sweep sweep_make(cloud source, sweep_entry *memory) {
    sweep s = {.source = source, .entries = memory};
    for (uint32_t i = 0; i < source.count; i++) {
        if (point_is_finite(source.points[i])) {
            s.entries[s.count++] = (sweep_entry){source.points[i], i};
        }
    }
    qsort(s.entries, s.count, sizeof *s.entries, by_x);
    return s;
}

/* Hands out the entries by their distance in x. Those from `left` up to `right` are done. */
typedef struct front {
    const sweep *s;
    sweep_query query;
    uint32_t left, right;
} front;

static front front_start(const sweep *s, sweep_query query) {
    if (!point_is_finite(query.position)) {
        return (front){s, query, 0, s->count};
    }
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

static bool in_reach(const front *f, uint32_t entry) {
    float delta = f->s->entries[entry].p.at[0] - f->query.position.at[0];
    float square = delta * delta;
    return square <= f->query.radius2;
}

/* The next entry within query.radius2, which may shrink between calls; or null. */
static const sweep_entry *front_next(front *f, float *out_distance2) {
    for (;;) {
        bool left = f->left > 0 && in_reach(f, f->left - 1);
        bool right = f->right < f->s->count && in_reach(f, f->right);
        if (!left && !right) {
            return NULL;
        }
        bool go_left = left && (!right || (f->right - f->left) % 2 == 0);
        const sweep_entry *entry = &f->s->entries[go_left ? --f->left : f->right++];
        *out_distance2 = point_distance2(entry->p, f->query.position);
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
    return point_distance2(s->source.points[index], query.position);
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

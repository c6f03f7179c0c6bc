/* How much a transform stretches a triangle depends only on the triangle's normal. So the triangles
 * of a mesh that face nearly the same way, or the opposite way, are measured as one facet. */
#include "areas.h"

#include "check.h"

#include <stdlib.h>

/* Normals are binned on three faces of a cube. */
enum {
    BINS_ACROSS = 16,
    BINS = 3 * BINS_ACROSS * BINS_ACROSS
};

typedef struct facet {
    double amount;
    double normal[3]; /* the sum of its triangles' normals, each times its amount */
} facet;

static double length_of(const double v[3]) {
    return sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

static void add_to_bin(facet *bins, vec3 cross, double amount) {
    const double n[3] = {cross[0], cross[1], cross[2]};
    int axis = fabs(n[0]) > fabs(n[1]) ? 0 : 1;
    axis = fabs(n[axis]) > fabs(n[2]) ? axis : 2;
    int bin = axis;
    for (int i = 1; i < 3; i++) {
        const double share = (n[(axis + i) % 3] / n[axis] + 1) / 2;
        bin = bin * BINS_ACROSS + (int)fmin(share * BINS_ACROSS, BINS_ACROSS - 1);
    }
    bins[bin].amount += amount;
    for (int i = 0; i < 3; i++) {
        bins[bin].normal[i] += n[i] * copysign(amount, n[axis]) / length_of(n);
    }
}

/* Returns the number of facets, which is at most that of the triangles. */
static uint32_t find_facets(const scene *s, uint32_t mesh, areas_measure *measure, facet *out) {
    facet bins[BINS] = {0};
    for (uint32_t i = s->mesh_starts[mesh]; i < scene_mesh_end(s, mesh); i++) {
        const double amount = measure(s, i);
        if (amount > 0) {
            vec3 cross;
            scene_cross(s, i, cross);
            add_to_bin(bins, cross, amount);
        }
    }
    uint32_t count = 0;
    for (int i = 0; i < BINS; i++) {
        if (bins[i].amount > 0) {
            out[count++] = bins[i];
        }
    }
    return count;
}

static double sum_placed(const scene_instance *it, const facet *facets, uint32_t count) {
    demo_transform t = {{{0}}};
    for (int i = 0; i < 9; i++) {
        t.rows[i / 3][i % 3] = it->placement[i % 3][i / 3];
    }
    const demo_transform cofactors = demo_cofactors(&t);
    double sum = 0;
    for (const facet *f = facets; f < facets + count; f++) {
        double placed[3];
        for (int i = 0; i < 3; i++) {
            const double *row = cofactors.rows[i];
            placed[i] = row[0] * f->normal[0] + row[1] * f->normal[1] + row[2] * f->normal[2];
        }
        sum += f->amount * length_of(placed) / length_of(f->normal);
    }
    return sum;
}

double *areas_of_instances(const scene *s, areas_measure *measure) {
    facet *facets = demo_array(s->triangle_count, sizeof *facets);
    uint32_t *starts = demo_array((size_t)s->mesh_count + 1, sizeof *starts);
    for (uint32_t i = 0; i < s->mesh_count; i++) {
        starts[i + 1] = starts[i] + find_facets(s, i, measure, facets + starts[i]);
    }
    double *sums = demo_array(s->instance_count, sizeof *sums);
    for (uint32_t i = 0; i < s->instance_count; i++) {
        const uint32_t *start = &starts[s->instances[i].mesh];
        sums[i] = sum_placed(&s->instances[i], facets + start[0], start[1] - start[0]);
    }
    free(starts);
    free(facets);
    return sums;
}

double areas_total(const scene *s, areas_measure *measure) {
    double *sums = areas_of_instances(s, measure);
    double total = 0;
    for (uint32_t i = 0; i < s->instance_count; i++) {
        total += sums[i];
    }
    free(sums);
    return total;
}

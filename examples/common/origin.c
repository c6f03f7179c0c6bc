#include "origin.h"

#include "check.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_SAMPLES = 4096
};

/* Points count as far away when their distance from zero is over this many times the size of their
 * bulk. Nearer than that, floats resolve 100,000 steps across the bulk. */
#define FAR_AWAY 64.0

static int compare_doubles(const void *a, const void *b) {
    const double x = *(const double *)a;
    const double y = *(const double *)b;
    return (x > y) - (x < y);
}

/* The bulk of the points is measured by its quartiles, which stray points do not move. Points at
 * exactly (0, 0, 0) are left out, because some scanners write that for a miss. */
demo_origin demo_find_origin(const point_file *file, double grain) {
    double *samples = demo_array(MAX_SAMPLES, sizeof *samples);
    demo_origin median = {{0}};
    double size = 0;
    double distance = 0;
    bool are_floats = true;
    for (int axis = 0; axis < 3; axis++) {
        size_t count = 0;
        for (size_t i = 0; i < file->count; i += file->count / MAX_SAMPLES + 1) {
            const double *p = file->positions[i];
            if (isfinite((float)p[axis]) && (p[0] != 0 || p[1] != 0 || p[2] != 0)) {
                samples[count++] = p[axis];
                are_floats &= (float)p[axis] == p[axis];
            }
        }
        if (count > 0) {
            qsort(samples, count, sizeof *samples, compare_doubles);
            const double middle = samples[count / 2];
            median.at[axis] = grain > 0 ? grain * round(middle / grain) : middle;
            size = fmax(size, samples[count - 1 - count / 4] - samples[count / 4]);
            distance = fmax(distance, fabs(middle));
        }
    }
    free(samples);
    return are_floats || distance <= FAR_AWAY * size ? (demo_origin){{0}} : median;
}

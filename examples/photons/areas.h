/* Sums over the surfaces of instances, in a time that does not grow with their meshes' size. */
#ifndef GPUPRIM_EXAMPLES_PHOTONS_AREAS_H
#define GPUPRIM_EXAMPLES_PHOTONS_AREAS_H

#include "scene.h"

/* Something in proportion to a stored triangle's area: scene_area or scene_power. */
typedef float areas_measure(const scene *s, uint32_t triangle);

/* Returns each instance's sum over its placed triangles, for free(). A sum is an estimate if the
 * placement scales unevenly or shears, and otherwise exact. */
double *areas_of_instances(const scene *s, areas_measure *measure);

double areas_total(const scene *s, areas_measure *measure);

#endif

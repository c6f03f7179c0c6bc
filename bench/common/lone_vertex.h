/* For the cases of components, in both programs. */
#ifndef GPUPRIM_BENCH_LONE_VERTEX_H
#define GPUPRIM_BENCH_LONE_VERTEX_H

#include "graphs.h"

/* Puts a vertex with no edges before the others. A connected graph's labels are all 0, so without
 * it an output of zeros would be right. */
void add_lone_vertex(graph *g);

#endif

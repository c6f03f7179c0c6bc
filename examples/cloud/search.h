/* A grid or a point tree, whichever the command line chose. */
#ifndef GPUPRIM_EXAMPLES_SEARCH_H
#define GPUPRIM_EXAMPLES_SEARCH_H

#include <gpuprim/spatial.h>

typedef struct search {
    gpuprim_grid *grid; /* exactly one of these two */
    gpuprim_point_tree *tree;
} search;

search search_create(gpuprim_context *gp, bool use_grid);
void search_destroy(gpuprim_context *gp, search s);

/* `radius` is the radius that later queries will use, or 0 if they ask for the k nearest. */
void search_build(gpuprim_context *gp, search s, gpuprim_view points, gpuprim_count count,
                  float radius);

#endif

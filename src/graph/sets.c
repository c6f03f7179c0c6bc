#include "graph/sets.h"

gp_sets gp_start_sets(gp_call *call, gp_view out_labels, gp_count count) {
    const gp_sets sets = {gp_scratch(call, count.max, 4), out_labels};
    GP_RUN(call, graph_sets_start, .name = "sets.start", .count = count, .parents = sets.parents,
           .labels = sets.labels);
    return sets;
}

void gp_label_sets(gp_call *call, const gp_sets *sets, gp_count count, gp_view indices,
                   gp_view out_count) {
    const gp_graph_labels_part labels = {
        .labels = sets->labels, .indices = indices, .set_count = gp_zeroed(call, 1)};
    GP_RUN(call, graph_sets_roots, .name = "sets.roots", .count = count,
           .sets.parents = sets->parents, .labels = labels);
    GP_RUN(call, graph_sets_label, .name = "sets.label", .count = count,
           .sets.parents = sets->parents, .labels = labels, .out_count = out_count);
}

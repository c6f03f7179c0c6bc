#include "graph/sets.h"

#include "graph/rows.h"

gp_sets gp_start_sets(gp_call *call, gp_view out_labels, gp_count count, uint32_t room) {
    gp_sets sets = {.parents = gp_scratch(call, gp_max(room, 1), 4)};
    sets.labels = gp_or_else(out_labels, sets.parents);
    gp_run(call, &(gp_pass){.name = "sets.start",
                            .shader = "graph/sets_start.comp",
                            .count = count,
                            .buffers = {{"parents", sets.parents, GP_WRITE},
                                        {"labels", sets.labels, GP_WRITE}}});
    return sets;
}

void gp_label_sets(gp_call *call, const gp_sets *sets, gp_count count, gp_view indices,
                   gp_view out_count) {
    gp_pass pass = {.name = "sets.roots",
                    .shader = "graph/sets_roots.comp",
                    .count = count,
                    .buffers = {{"parents", sets->parents, GP_READ_WRITE},
                                {"indices", indices, GP_READ},
                                {"labels", sets->labels, GP_READ_WRITE}},
                    .params = {{"SET_COUNT_AT", gp_zeroed(call, 1)}}};
    gp_run(call, &pass);
    pass.name = "sets.label";
    pass.shader = "graph/sets_label.comp";
    gp_add_buffer(&pass, "out_count", out_count, GP_WRITE);
    gp_run(call, &pass);
}

/* The textbook serial breadth-first search and union-find, on the CPU, with their memory already
 * allocated. */
#include "baseline.h"

#include "common/lone_vertex.h"
#include "gpuprim/core.h"

#include <stdlib.h>
#include <string.h>

typedef struct serial_job {
    void (*run)(const struct serial_job *job);
    graph graph;
    uint32_t *spare, *results; /* each has one uint per vertex */
} serial_job;

static void search(const serial_job *job) {
    graph_search(&job->graph, (const uint32_t[]){0}, 1, job->spare, job->results);
}

/* Depths are right if no edge skips a level and each reached vertex but the source has a parent. */
static bool are_depths(const serial_job *job) {
    const graph *g = &job->graph;
    const uint32_t *depths = job->results;
    uint32_t *parents = job->spare;
    graph_parents(g, depths, parents);
    bool right = depths[0] == 0;
    for (uint32_t v = 0; v < g->vertex_count; v++) {
        if (depths[v] != GPUPRIM_NONE) {
            right &= v == 0 || parents[v] != GPUPRIM_NONE;
            for (uint32_t edge = g->offsets[v]; edge < g->offsets[v + 1]; edge++) {
                right &= depths[g->edges[edge]] <= depths[v] + 1;
            }
        }
    }
    return right;
}

static void find_components(const serial_job *job) {
    graph_components(&job->graph, job->results);
}

/* No edge may join two labels, and each label must be the lowest vertex that has it. Only the
 * lone vertex has the label 0. */
static bool are_labels(const serial_job *job) {
    const graph *g = &job->graph;
    const uint32_t *labels = job->results;
    bool right = true;
    for (uint32_t v = 0; v < g->vertex_count; v++) {
        right &= labels[v] <= v && labels[labels[v]] == labels[v] && (labels[v] == 0) == (v == 0);
        for (uint32_t edge = g->offsets[v]; edge < g->offsets[v + 1]; edge++) {
            right &= labels[g->edges[edge]] == labels[v];
        }
    }
    return right;
}

static double time_calls(void *user, uint32_t calls) {
    const serial_job *job = user;
    const double start = wall_ms();
    for (uint32_t i = 0; i < calls; i++) {
        job->run(job);
    }
    return wall_ms() - start;
}

/* Checks that an output of zeros is rejected, then runs the job once more and checks its output. */
static bool verify(const serial_job *job, bool (*is_right)(const serial_job *)) {
    memset(job->results, 0, job->graph.vertex_count * sizeof *job->results);
    const bool rejects_zeros = !is_right(job);
    job->run(job);
    return rejects_zeros && is_right(job);
}

static void measure(report *r, const graph_case *cases, void (*run)(const serial_job *),
                    bool (*is_right)(const serial_job *)) {
    for (const graph_case *input = cases; input->name; input++) {
        if (!report_wants(r, input->name)) {
            continue;
        }
        const char *path = input->file ? report_data_path(input->name, input->file) : NULL;
        if (input->file && !path) {
            continue;
        }
        serial_job job = {.run = run, .graph = graph_of_case(input, path)};
        if (cases == component_cases) {
            add_lone_vertex(&job.graph);
        }
        job.spare = allocate_or_exit(job.graph.vertex_count, sizeof *job.spare);
        job.results = allocate_or_exit(job.graph.vertex_count, sizeof *job.results);
        const double ms =
            report_median((report_timer){time_calls, &job, r->batch, report_warm_ms()});
        report_row(r, input->name, ms, verify(&job, is_right), "serial, on the CPU");
        free(job.spare);
        free(job.results);
        graph_free(&job.graph);
    }
}

void baseline_graphs(report *r) {
    measure(r, graph_cases, search, are_depths);
    measure(r, component_cases, find_components, are_labels);
}

/* Reads a compressed graph. This is the only part of graphs.h that needs POSIX. */
#include "allocate.h"
#include "graphs.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

/* Lines of `c` are comments, `p tw VERTICES EDGES` comes first, and vertices count from 1. */
static bool read_graph(FILE *file, graph *out) {
    uint32_t vertex_count = 0;
    uint32_t edge_count = 0;
    uint32_t read = 0;
    graph_edge *list = NULL;
    char *line = NULL;
    size_t line_size = 0;
    bool ok = true;
    while (ok && getline(&line, &line_size, file) > 0) {
        if (line[0] == 'c') {
            continue;
        }
        if (!list) {
            ok = sscanf(line, "p tw %u %u", &vertex_count, &edge_count) == 2;
            list = allocate(edge_count, sizeof *list);
            continue;
        }
        uint32_t from = 0;
        uint32_t to = 0;
        ok = read < edge_count && sscanf(line, "%u %u", &from, &to) == 2 &&
             from - 1 < vertex_count && to - 1 < vertex_count;
        if (ok) {
            list[read++] = (graph_edge){from - 1, to - 1};
        }
    }
    ok = ok && list && read == edge_count;
    if (ok) {
        *out = graph_from_edges(vertex_count, list, edge_count, true);
    }
    free(line);
    free(list);
    return ok;
}

/* The output of `xz -dc path`, or null. No shell sees the path. */
static FILE *start_xz(const char *path, pid_t *out_child) {
    int ends[2];
    if (pipe(ends) != 0) {
        return NULL;
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addclose(&actions, ends[0]);
    char *const arguments[] = {"xz", "-dc", "--", (char *)path, NULL};
    const int error = posix_spawnp(out_child, "xz", &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    FILE *output = error == 0 ? fdopen(ends[0], "r") : NULL;
    if (!output) {
        close(ends[0]);
    }
    return output;
}

bool graph_load(const char *path, graph *out) {
    *out = (graph){0};
    pid_t child = 0;
    FILE *file = start_xz(path, &child);
    if (!file) {
        (void)fprintf(stderr, "%s: cannot run xz to unpack it\n", path);
        return false;
    }
    const bool parsed = read_graph(file, out);
    (void)fclose(file);
    int status = 0;
    if (waitpid(child, &status, 0) != child || status != 0 || !parsed) {
        (void)fprintf(stderr, "%s: not a whole graph in the PACE format\n", path);
        graph_free(out);
        return false;
    }
    return true;
}

/* The way out of a maze, from everywhere at once: one breadth-first search from all the exits gives
 * each cell its distance to the nearest, and its next step. */
#include "demo.h"
#include "maze.h"

#include <gpuprim/graph.h>

#include <stdio.h>

enum {
    MAX_EXITS = 64,
    FRAMES_PER_MOVE = 20 /* the exits creep along the border, a cell at a time */
};

typedef struct paths {
    maze maze;
    uint32_t exit_count, route_count;
    gpuprim_bfs_desc search;
    uint32_t doors, routes; /* buffers with one word per cell */
    gpuprim_kernel *clear, *trace;
    GLuint program;
} paths;

static void set_up(paths *p, gpuprim_context *gp) {
    const maze *m = &p->maze;
    const size_t word = sizeof(uint32_t);
    const size_t cells_size = m->cell_count * word;
    p->search = (gpuprim_bfs_desc){
        .offsets.buffer = demo_buffer(gp, "offsets", cells_size + word, m->offsets),
        .vertex_count.max = m->cell_count,
        .edges.buffer = demo_buffer(gp, "edges", m->edge_count * word, m->edges),
        .edge_count.max = m->edge_count,
        .sources.buffer = demo_buffer(gp, "exits", p->exit_count * word, NULL),
        .source_count.max = p->exit_count,
        .out_depths.buffer = demo_buffer(gp, "depths", cells_size, NULL),
        .out_parents.buffer = demo_buffer(gp, "parents", cells_size, NULL),
        .out_max_depth.buffer = demo_buffer(gp, "greatest depth", word, NULL)};
    p->doors = demo_buffer(gp, "doors", cells_size, m->doors);
    p->routes = demo_buffer(gp, "routes", cells_size, NULL);
    p->clear = demo_kernel(gp, &(demo_kernel_desc){.file = "clear.comp", .name = "paths.clear"});
    p->trace = demo_kernel(gp, &(demo_kernel_desc){.file = "routes.comp", .name = "paths.routes"});
    p->program = demo_program("fullscreen.vert", "maze.frag", NULL);
}

static void find_routes(const paths *p, gpuprim_context *gp, uint32_t moves) {
    const maze *m = &p->maze;
    uint32_t exits[MAX_EXITS];
    for (uint32_t i = 0; i < p->exit_count; i++) {
        const double offset = moves / (2.0 * (m->columns + m->rows));
        exits[i] = maze_border_cell(m, offset + (i + 0.4) / p->exit_count);
    }
    const gpuprim_upload_desc upload = {
        .buffer = p->search.sources.buffer, .size = p->exit_count * sizeof *exits, .data = exits};
    demo_check(gp, gpuprim_buffer_upload(gp, &upload));

    demo_check(gp, gpuprim_bfs(gp, &p->search));

    demo_dispatch(gp, &(gpuprim_pass){.kernel = p->clear,
                                      .bindings = {{.view.buffer = p->routes}},
                                      .count.max = m->cell_count});
    const uint32_t size[2] = {m->columns, m->rows};
    demo_dispatch(gp, &(gpuprim_pass){
                          .kernel = p->trace,
                          .bindings = {{.view = p->search.out_parents}, {.view.buffer = p->routes}},
                          .params = size,
                          .params_size = sizeof size,
                          .count.max = p->route_count});
}

static void draw(const paths *p, const demo *d) {
    demo_view view = demo_camera_view(&d->camera, (float)d->width / (float)d->height);
    mat4 clip_to_world;
    glm_mat4_inv(view.view_projection, clip_to_world);
    glUseProgram(p->program);
    glUniformMatrix4fv(0, 1, GL_FALSE, clip_to_world[0]);
    glUniform3fv(1, 1, view.eye);
    glUniform2i(2, (GLint)p->maze.columns, (GLint)p->maze.rows);
    const GLuint buffers[] = {p->doors, p->routes, p->search.out_depths.buffer,
                              p->search.out_max_depth.buffer};
    for (GLuint i = 0; i < sizeof buffers / sizeof *buffers; i++) {
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, i, buffers[i]);
    }
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

static void tear_down(paths *p, gpuprim_context *gp) {
    const gpuprim_bfs_desc *s = &p->search;
    const uint32_t buffers[] = {
        s->offsets.buffer,     s->edges.buffer,         s->sources.buffer, s->out_depths.buffer,
        s->out_parents.buffer, s->out_max_depth.buffer, p->doors,          p->routes};
    demo_destroy_buffers(gp, buffers, sizeof buffers / sizeof *buffers);
    gpuprim_kernel_destroy(gp, p->clear);
    gpuprim_kernel_destroy(gp, p->trace);
    glDeleteProgram(p->program);
    maze_free(&p->maze);
}

int main(int argc, char **argv) {
    paths p = {.exit_count = 4, .route_count = 7};
    uint32_t columns = 80;
    uint32_t seed = 1;
    const option_desc options[] = {
        {"--size", "cells across the maze", .number = &columns, .min = 4, .max = 4096},
        {"--exits", "on the border", .number = &p.exit_count, .min = 1, .max = MAX_EXITS},
        {"--routes", "to draw", .number = &p.route_count, .max = 4096},
        {"--seed", "picks the maze", .number = &seed},
        {0}};
    demo d;
    demo_parse(&d,
               &(demo_desc){.name = "paths",
                            .summary = "Colours a maze by the distance to the nearest exit, and "
                                       "draws a few shortest routes.",
                            .options = options,
                            .frames = 3},
               argc, argv);
    p.maze = maze_create(columns, columns * 3 / 5, seed);
    demo_open(&d);
    set_up(&p, d.gp);
    d.camera.distance = 0.92f * (float)columns;

    uint32_t clock = 0;
    while (demo_next_frame(&d)) {
        find_routes(&p, d.gp, clock / FRAMES_PER_MOVE);
        draw(&p, &d);
        clock += !d.paused;
    }

    uint32_t max_depth = 0;
    demo_download(d.gp, p.search.out_max_depth.buffer, sizeof max_depth, &max_depth);
    printf("%u cells; the farthest is %u steps from an exit\n", p.maze.cell_count, max_depth);
    tear_down(&p, d.gp);
    return demo_close(&d);
}

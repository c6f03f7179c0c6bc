#include "splats.h"

#include "check.h"
#include "shaders.h"

#include <glad/gl.h>

splats splats_create(gpuprim_context *gp, const splat *records, uint32_t count) {
    const size_t words_size = count * sizeof(uint32_t);
    const uint32_t command[5] = {0, 1}; /* a draw command for 0 indices and 1 instance */
    splats s = {.gp = gp,
                .count.max = count,
                .records = demo_buffer(gp, "splats", count * sizeof(splat), records),
                .visible = demo_buffer(gp, "visible", words_size, NULL),
                .depths = demo_buffer(gp, "depths", words_size, NULL),
                .order = demo_buffer(gp, "order", words_size, NULL),
                .keys = demo_buffer(gp, "keys", words_size, NULL),
                .command = demo_buffer(gp, "draw command", sizeof command, command),
                .cull = demo_kernel(gp, &(demo_kernel_desc){"cull.comp", .name = "cloud.cull"}),
                .program = demo_program("splat.vert", "splat.frag", NULL)};

    glGenVertexArrays(1, &s.vertex_array);
    glBindVertexArray(s.vertex_array);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, s.order);
    glBindVertexBuffer(0, s.records, 0, sizeof(splat));
    glVertexAttribFormat(0, 4, GL_FLOAT, GL_FALSE, offsetof(splat, position));
    glVertexAttribFormat(1, 3, GL_FLOAT, GL_FALSE, offsetof(splat, normal));
    glVertexAttribFormat(2, 4, GL_UNSIGNED_BYTE, GL_TRUE, offsetof(splat, colour));
    for (GLuint attribute = 0; attribute < 3; attribute++) {
        glVertexAttribBinding(attribute, 0);
        glEnableVertexAttribArray(attribute);
    }
    return s;
}

void splats_destroy(splats *s) {
    const uint32_t buffers[] = {s->records, s->visible, s->depths, s->order, s->keys, s->command};
    glDeleteVertexArrays(1, &s->vertex_array);
    glDeleteProgram(s->program);
    gpuprim_kernel_destroy(s->gp, s->cull);
    demo_destroy_buffers(s->gp, buffers, sizeof buffers / sizeof *buffers);
}

void splats_cull_and_sort(const splats *s, const demo_view *view) {
    gpuprim_context *gp = s->gp;
    demo_dispatch(gp, &(gpuprim_pass){.kernel = s->cull,
                                      .bindings = {{.view.buffer = s->records},
                                                   {.view.buffer = s->visible},
                                                   {.view.buffer = s->depths}},
                                      .params = view->view_projection,
                                      .params_size = sizeof view->view_projection,
                                      .count = s->count});

    /* The compaction writes its count into the draw command, and the sort reads it from there. */
    const gpuprim_compact_desc keep_visible = {.flags.buffer = s->visible,
                                               .records.buffer = s->depths,
                                               .record_size = sizeof(float),
                                               .count = s->count,
                                               .out_indices.buffer = s->order,
                                               .out_records.buffer = s->keys,
                                               .out_count.buffer = s->command};
    demo_check(gp, gpuprim_compact(gp, &keep_visible));

    const gpuprim_sort_desc back_to_front = {.keys.buffer = s->keys,
                                             .key_type = GPUPRIM_F32,
                                             .descending = true,
                                             .values.buffer = s->order,
                                             .count = {.max = s->count.max, .buffer = s->command}};
    demo_check(gp, gpuprim_sort(gp, &back_to_front));
}

void splats_draw(const splats *s, const demo_view *view, uint32_t height) {
    glUseProgram(s->program);
    glUniformMatrix4fv(0, 1, GL_FALSE, view->view[0]);
    glUniformMatrix4fv(1, 1, GL_FALSE, view->projection[0]);
    glUniform1f(2, (float)height);
    demo_enable_point_size();
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glBindVertexArray(s->vertex_array);
    glBindBuffer(GL_DRAW_INDIRECT_BUFFER, s->command);
    glDrawElementsIndirect(GL_POINTS, GL_UNSIGNED_INT, NULL);
    glDisable(GL_BLEND);
}

#include "picture.h"

enum {
    SHADOW_SIDE = 1024,
    COLOUR_BANDS = 9 /* in a full dish */
};

/* Must match the block in uniforms.glsl. */
typedef struct uniforms {
    mat4 view, projection, world_to_shadow;
    vec3 to_sun;
    float viewport_height;
    vec3 eye;
    float dish_radius;
    uint32_t grains_per_band;
} uniforms;

static GLuint create_solid_array(gpuprim_view positions, gpuprim_view normals, GLuint triangles) {
    const gpuprim_view attributes[] = {positions, normals};
    GLuint array = 0;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, triangles);
    for (GLuint i = 0; i < 2; i++) {
        glBindVertexBuffer(i, attributes[i].buffer, (GLintptr)attributes[i].offset,
                           (GLsizei)attributes[i].stride);
        glVertexAttribFormat(i, 3, GL_FLOAT, GL_FALSE, 0);
        glEnableVertexAttribArray(i);
    }
    return array;
}

static solid create_solid(gpuprim_context *gp, const demo_mesh *m) {
    const size_t size = m->vertex_count * sizeof(vec3);
    solid s = {.buffers = {demo_buffer(gp, "positions", size, m->positions),
                           demo_buffer(gp, "normals", size, m->normals),
                           demo_buffer(gp, "triangles", m->triangle_count * sizeof *m->triangles,
                                       m->triangles)},
               .index_count = (GLsizei)(3 * m->triangle_count)};
    s.vertex_array =
        create_solid_array((gpuprim_view){s.buffers[0], 0, sizeof(vec3)},
                           (gpuprim_view){s.buffers[1], 0, sizeof(vec3)}, s.buffers[2]);
    return s;
}

/* The stirrer is drawn straight from the simulation's buffers, so this solid owns none. */
static solid borrow_solid(const stirrer *from) {
    const size_t stride = sizeof(stirrer_vertex);
    const gpuprim_view positions = {from->vertices, offsetof(stirrer_vertex, position), stride};
    const gpuprim_view normals = {from->vertices, offsetof(stirrer_vertex, normal), stride};
    return (solid){.vertex_array = create_solid_array(positions, normals, from->triangles),
                   .index_count = (GLsizei)(3 * from->triangle_count)};
}

static void create_grain_array(picture *p) {
    glGenVertexArrays(1, &p->grain_array);
    glBindVertexArray(p->grain_array);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, p->order);
    glVertexAttribFormat(0, 3, GL_FLOAT, GL_FALSE, offsetof(grain, position));
    glVertexAttribIFormat(1, 1, GL_UNSIGNED_INT, offsetof(grain, serial));
    glVertexAttribIFormat(2, 1, GL_UNSIGNED_INT, offsetof(grain, contact_count));
    for (GLuint attribute = 0; attribute < 3; attribute++) {
        glVertexAttribBinding(attribute, 0);
        glEnableVertexAttribArray(attribute);
    }
}

static void create_shadow_map(picture *p) {
    glGenTextures(1, &p->shadow_map);
    glBindTexture(GL_TEXTURE_2D, p->shadow_map);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_DEPTH_COMPONENT16, SHADOW_SIDE, SHADOW_SIDE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glGenFramebuffers(1, &p->shadow_framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, p->shadow_framebuffer);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, p->shadow_map, 0);
    glDrawBuffers(1, (GLenum[]){GL_NONE});
}

picture picture_create(const scene *world, const sand *s) {
    gpuprim_context *gp = s->gp;
    picture p = {
        .gp = gp,
        .solids = {s->obstacle ? create_solid(gp, &world->obstacle) : borrow_solid(&s->stirrer),
                   create_solid(gp, &world->dish)},
        .for_sun = {demo_program("solid.vert", "shadow.frag", NULL),
                    demo_program("grain.vert", "shadow.frag", "#define ROUND\n")},
        .for_eye = {demo_program("solid.vert", "solid.frag", NULL),
                    demo_program("grain.vert", "grain.frag", NULL)},
        .backdrop = demo_program("fullscreen.vert", "backdrop.frag", NULL),
        .uniforms = demo_buffer(gp, "uniforms", sizeof(uniforms), NULL),
        .depths_kernel = demo_kernel(gp, &(demo_kernel_desc){"depths.comp", .name = "sand.depths"}),
        .depths = demo_buffer(gp, "depths", s->capacity * sizeof(float), NULL),
        .order = demo_buffer(gp, "order", s->capacity * sizeof(uint32_t), NULL)};
    create_grain_array(&p);
    create_shadow_map(&p);
    return p;
}

void picture_destroy(picture *p) {
    for (int i = 0; i < PICTURE_SOLIDS; i++) {
        glDeleteVertexArrays(1, &p->solids[i].vertex_array);
        demo_destroy_buffers(p->gp, p->solids[i].buffers, 3);
    }
    const GLuint all_programs[] = {p->for_sun.solid, p->for_sun.grain, p->for_eye.solid,
                                   p->for_eye.grain, p->backdrop};
    for (size_t i = 0; i < sizeof all_programs / sizeof *all_programs; i++) {
        glDeleteProgram(all_programs[i]);
    }
    glDeleteVertexArrays(1, &p->grain_array);
    glDeleteFramebuffers(1, &p->shadow_framebuffer);
    glDeleteTextures(1, &p->shadow_map);
    gpuprim_kernel_destroy(p->gp, p->depths_kernel);
    demo_destroy_buffers(p->gp, (uint32_t[]){p->uniforms, p->depths, p->order}, 3);
}

static void sort_by_depth(const picture *p, const sand *s, const demo_view *view) {
    demo_dispatch(p->gp, &(gpuprim_pass){.kernel = p->depths_kernel,
                                         .bindings = {{.view.buffer = s->grains[0]},
                                                      {.view.buffer = p->depths}},
                                         .params = view->forward,
                                         .params_size = sizeof view->forward,
                                         .count = sand_alive(s)});
    const gpuprim_sort_desc back_to_front = {.keys.buffer = p->depths,
                                             .key_type = GPUPRIM_F32,
                                             .descending = true,
                                             .count = sand_alive(s),
                                             .out_indices.buffer = p->order};
    demo_check(p->gp, gpuprim_sort(p->gp, &back_to_front));
}

static void draw_scene(const picture *p, const sand *s, const uniforms *u, bool for_eye) {
    static const vec3 albedos[PICTURE_SOLIDS] = {{0.02f, 0.2f, 0.26f}, {0.2f, 0.22f, 0.27f}};
    const programs *use = for_eye ? &p->for_eye : &p->for_sun;
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, p->uniforms);
    glBufferSubData(GL_UNIFORM_BUFFER, 0, sizeof *u, u);
    glEnable(GL_DEPTH_TEST);
    glClear(GL_DEPTH_BUFFER_BIT);

    glUseProgram(use->solid);
    for (int i = 0; i < PICTURE_SOLIDS; i++) {
        if (for_eye) {
            glUniform3fv(0, 1, albedos[i]);
        }
        glBindVertexArray(p->solids[i].vertex_array);
        glDrawElements(GL_TRIANGLES, p->solids[i].index_count, GL_UNSIGNED_INT, NULL);
    }

    glUseProgram(use->grain);
    demo_enable_point_size();
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glDepthMask(!for_eye);
    glBindVertexArray(p->grain_array);
    glBindVertexBuffer(0, s->grains[0], 0, sizeof(grain));
    glBindBuffer(GL_DRAW_INDIRECT_BUFFER, s->counters);
    glDrawElementsIndirect(GL_POINTS, GL_UNSIGNED_INT, NULL);
    glDepthMask(GL_TRUE);
    glDisable(GL_BLEND);
    glDisable(GL_DEPTH_TEST);
}

void picture_draw(const picture *p, const sand *s, const demo *d) {
    demo_view view = demo_camera_view(&d->camera, (float)d->width / (float)d->height);
    sort_by_depth(p, s, &view);

    const float r = s->dish_radius;
    uniforms u = {.to_sun = {-0.55f, 0.7f, 0.45f},
                  .viewport_height = SHADOW_SIDE,
                  .dish_radius = r,
                  .grains_per_band = s->capacity / COLOUR_BANDS};
    glm_vec3_normalize(u.to_sun);
    glm_look((vec3){0.0f, 0.4f * r, 0.0f}, (vec3){-u.to_sun[0], -u.to_sun[1], -u.to_sun[2]},
             GLM_YUP, u.view);
    glm_ortho(-1.5f * r, 1.5f * r, -1.5f * r, 1.5f * r, -3.0f * r, 3.0f * r, u.projection);
    glm_mat4_mul(u.projection, u.view, u.world_to_shadow);
    glBindFramebuffer(GL_FRAMEBUFFER, p->shadow_framebuffer);
    glViewport(0, 0, SHADOW_SIDE, SHADOW_SIDE);
    draw_scene(p, s, &u, false);

    glm_mat4_copy(view.view, u.view);
    glm_mat4_copy(view.projection, u.projection);
    glm_vec3_copy(view.eye, u.eye);
    u.viewport_height = (float)d->height;
    glBindFramebuffer(GL_FRAMEBUFFER, d->framebuffer);
    glViewport(0, 0, (GLsizei)d->width, (GLsizei)d->height);
    glUseProgram(p->backdrop);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    draw_scene(p, s, &u, true);
}

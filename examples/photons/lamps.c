#include "lamps.h"

#include "areas.h"
#include "check.h"

#include <stdlib.h>

/* Lists a mesh's triangles that emit. Returns the light of an instance that shows it as it is. */
static light list_triangles(lamp_list *all, const scene *s, uint32_t mesh) {
    const size_t first = all->count;
    double power = 0;
    for (uint32_t i = s->mesh_starts[mesh]; i < scene_mesh_end(s, mesh); i++) {
        if (scene_power(s, i) > 0) {
            power += (double)scene_power(s, i);
            light *it = &all->lights[all->count++];
            *it = (light){.power_so_far = (float)power, .item = i};
            scene_cross(s, i, it->normal);
            glm_vec3_divs(it->normal, 2 * scene_area(s, i), it->normal);
        }
    }
    return (light){
        .power_so_far = (float)power, .first = (uint32_t)first, .last = (uint32_t)all->count - 1};
}

lamp_list lamps_list(const scene *s) {
    double *powers = areas_of_instances(s, scene_power);
    lamp_list all = {.lights =
                         demo_array((size_t)s->instance_count + s->triangle_count, sizeof(light))};
    for (uint32_t i = 0; i < s->instance_count; i++) {
        all.count += powers[i] > 0;
    }
    light *meshes = demo_array(s->mesh_count, sizeof *meshes);
    for (uint32_t i = 0; i < s->mesh_count; i++) {
        meshes[i] = list_triangles(&all, s, i);
    }
    for (uint32_t i = 0; i < s->instance_count; i++) {
        if (powers[i] > 0) {
            light it = meshes[s->instances[i].mesh];
            all.power += powers[i];
            it.item = i;
            it.stretch = (float)(powers[i] / (double)it.power_so_far);
            it.power_so_far = (float)all.power;
            all.lights[all.instance_count++] = it;
        }
    }
    free(meshes);
    free(powers);
    return all;
}

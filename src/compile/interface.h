/* Asks the driver what a host's linked kernel uses, shaders/host/kernel.glsl included. */
#ifndef GPUPRIM_COMPILE_INTERFACE_H
#define GPUPRIM_COMPILE_INTERFACE_H

#include "base/list.h"
#include "gl/launch.h"

typedef enum gp_resource_kind {
    GP_STORAGE_BLOCK,
    GP_UNIFORM_BLOCK,
    GP_ATOMIC_COUNTER,
    GP_SAMPLER,
    GP_IMAGE,
    GP_PLAIN_UNIFORM,
    GP_SUBROUTINE_UNIFORM
} gp_resource_kind;

/* Describes a storage block that is just one unsized array. All zeros for any other block. */
typedef struct gp_elements {
    uint32_t stride;
    bool are_vectors; /* unpadded vectors or scalars, which can hold data of any layout */
} gp_elements;

typedef struct gp_resource {
    gp_resource_kind kind;
    char name[128];
    bool used;        /* the code refers to it; Mesa overlooks some storage blocks */
    uint32_t binding; /* 0 if it has none */
    uint32_t count;   /* of an array of samplers or images; otherwise 1 */
    bool has_value;   /* a plain uniform starts with something other than 0 */
    gp_elements elements;
} gp_resource;

/* Lists a gp_resource for each resource but the library's own. The caller frees the items. */
gp_list gp_program_resources(const gp_driver *driver, uint32_t program);

/* Whether the host has a buffer at the binding of a block or an atomic counter. */
bool gp_host_has_buffer(const gp_driver *driver, gp_resource_kind kind, uint32_t binding);

typedef struct gp_interface {
    uint32_t local_size[3];
    uint32_t threads;
    bool reads_rows;     /* gpuprim_host_row is in use */
    bool runs_ray_loop;  /* gpuprim_host_ray_loop is in use */
    uint32_t params_end; /* the byte at which the last member of the params block ends */
    char last_param[64];
    gp_host_uniforms uniforms;
} gp_interface;

/* Also binds the library's two uniform blocks, at bindings that `resources` leave free. */
gp_interface gp_program_inspect(const gp_driver *driver, uint32_t program, gp_list resources);

/* The highest binding below `limit` that no resource of the kind has. */
uint32_t gp_free_binding(gp_list resources, gp_resource_kind kind, uint32_t limit);

#endif

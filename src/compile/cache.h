/* The programs of the variants that a context has needed so far. */
#ifndef GPUPRIM_COMPILE_CACHE_H
#define GPUPRIM_COMPILE_CACHE_H

#include "compile/variant.h"
#include "gl/driver.h"

typedef struct gp_cache {
    gp_error *error;
    gp_driver *driver;
    gp_target target;
    gp_list programs;
} gp_cache;

/* Compiles the variant if it is new. 0 after reporting. */
uint32_t gp_cache_program(gp_cache *cache, const gp_variant *variant);

/* Unless the GL context is current, the programs are left in it. */
void gp_cache_free(gp_cache *cache, bool is_current);

#endif

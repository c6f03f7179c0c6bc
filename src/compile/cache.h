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
    uint32_t unfinished; /* how many of them */
} gp_cache;

/* Never waits, so the program may be unfinished. 0 after reporting. */
uint32_t gp_cache_program(gp_cache *cache, const gp_variant *variant);

/* Must come before a launch. Waits for the program, and forgets it if it fails to compile. */
void gp_cache_finish(gp_cache *cache, uint32_t program);

/* Starts the first compile that the driver has not been given, which may be all of its work. */
void gp_cache_start_next(gp_cache *cache);

/* An unfinished program that gp_cache_finish would not wait for, or 0. */
uint32_t gp_cache_find_done(const gp_cache *cache);

/* Unless the GL context is current, the programs are left in it. */
void gp_cache_free(gp_cache *cache, bool is_current);

#endif

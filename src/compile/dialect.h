/* How the GLSL of one context differs from another's. The kernels and modules are written in what
 * GLSL 4.30 and GLSL ES 3.20 share. */
#ifndef GPUPRIM_COMPILE_DIALECT_H
#define GPUPRIM_COMPILE_DIALECT_H

#include "compile/source.h"
#include "gl/quirks.h"

typedef struct gp_dialect {
    const char *version;  /* the first line */
    const char *readonly; /* the qualifier of a block that is only read */
} gp_dialect;

static inline gp_dialect gp_dialect_of(const gp_capabilities *has) {
    return (gp_dialect){
        .version = has->es ? "#version 320 es\n" : "#version 430\n",
        /* Mali is reported to refuse an element of a readonly block as a function's argument. */
        .readonly = gp_quirks_of(has, false).refuses_readonly_arguments ? "" : "readonly",
    };
}

#endif

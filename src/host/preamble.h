/* The leading preprocessor lines of a host's kernel. The library's text must follow them, as they
 * may hold #version and #extension, and must not be changed by their macros. */
#ifndef GPUPRIM_HOST_PREAMBLE_H
#define GPUPRIM_HOST_PREAMBLE_H

#include "compile/source.h"
#include "gpuprim/dispatch.h"

typedef struct gp_preamble {
    const char *text; /* past any comments and blanks, which GLSL ES forbids before #version */
    size_t size;
    uint32_t first_line;
    uint32_t next_line; /* that of the rest of the source */
    bool has_version;
} gp_preamble;

gp_preamble gp_find_preamble(const char *source);

/* Undefines its macros, but for those that are meant for one of the modules. */
void gp_suspend_macros(gp_source *source, const gp_preamble *preamble,
                       const gpuprim_glsl_desc *modules, uint32_t module_count);

/* Defines them all again. */
void gp_resume_macros(gp_source *source, const gp_preamble *preamble);

#endif

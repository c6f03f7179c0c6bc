/* Whether the GL context that a driver was opened for is current, and alive. */
#ifndef GPUPRIM_GL_CURRENT_H
#define GPUPRIM_GL_CURRENT_H

#include "gl/driver.h"

/* Marks the current GL context as the one that gp_check_gl_context expects. */
void gp_mark_gl_context(gp_driver *driver);
void gp_check_gl_context(gp_driver *driver);

/* Call this after a read from the GPU, since a reset leaves the read undone. Nothing else asks for
 * GL's reset status, because GL may give it only once and the host may want it too. */
void gp_check_no_reset(gp_driver *driver);
void gp_report_reset(gp_driver *driver);

#endif

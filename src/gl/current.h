/* Whether the GL context that a driver was opened for is current, and alive. */
#ifndef GPUPRIM_GL_CURRENT_H
#define GPUPRIM_GL_CURRENT_H

#include "gl/driver.h"

/* Makes the current GL context the one that gp_check_gl_context asks for. */
void gp_mark_gl_context(gp_driver *driver);
void gp_check_gl_context(gp_driver *driver);

/* For after a read from the GPU, which a reset leaves undone. The report of a reset is the host's
 * too, and GL may give it only once, so nothing else asks for it. */
void gp_check_no_reset(gp_driver *driver);
void gp_report_reset(gp_driver *driver);

#endif

/* Transfers through small staging buffers. Reading a few bytes straight from a large buffer makes
 * some drivers move all of it to host memory. Immutable buffers take no direct upload, and on
 * NVIDIA a direct one can be overwritten by an earlier glClearBufferSubData of the host's. */
#ifndef GPUPRIM_GL_STAGING_H
#define GPUPRIM_GL_STAGING_H

#include "gl/driver.h"

void gp_upload(gp_driver *driver, uint32_t buffer, uint64_t offset, uint64_t size,
               const void *data);

/* Allocates what a download of that size would. */
void gp_staging_reserve(gp_driver *driver, uint64_t size);

/* Blocks. */
void gp_download(gp_driver *driver, uint32_t buffer, uint64_t offset, uint64_t size,
                 void *out_data);

/* 0 after reporting. */
gpuprim_ticket gp_download_request(gp_driver *driver, uint32_t buffer, uint64_t offset,
                                   uint64_t size);

/* Whether the ticket has ended. A null out_data ends it unread. */
bool gp_download_collect(gp_driver *driver, gpuprim_ticket ticket, void *out_data);

/* The same, but the ticket stays in flight, and so keeps its buffer. */
bool gp_download_peek(gp_driver *driver, gpuprim_ticket ticket, void *out_data);

/* Ends the ticket unread, unless it is 0. */
void gp_download_drop(gp_driver *driver, gpuprim_ticket ticket);

bool gp_is_staging(const gp_driver *driver, uint32_t buffer);

void gp_staging_free(gp_driver *driver, bool in_flight_too);

#endif

/* Transfers through small staging buffers. Reading a few bytes straight from a large buffer makes
 * some drivers move all of it to host memory. Immutable buffers accept no direct upload, and on
 * NVIDIA a direct upload can be overwritten by the host's earlier glClearBufferSubData. */
#ifndef GPUPRIM_GL_STAGING_H
#define GPUPRIM_GL_STAGING_H

#include "gl/driver.h"

void gp_upload(gp_driver *driver, uint32_t buffer, uint64_t offset, uint64_t size,
               const void *data);

/* Allocates in advance the staging buffer that a download of that size needs. */
void gp_staging_reserve(gp_driver *driver, uint64_t size);

/* Waits until the data has arrived. */
void gp_download(gp_driver *driver, uint32_t buffer, uint64_t offset, uint64_t size,
                 void *out_data);

/* Starts a download without waiting. Returns its ticket, or 0 after reporting an error. */
gpuprim_ticket gp_download_request(gp_driver *driver, uint32_t buffer, uint64_t offset,
                                   uint64_t size);

/* If the data has arrived, reads it, ends the ticket and returns true. With a null out_data, ends
 * the ticket at once, unread. */
bool gp_download_collect(gp_driver *driver, gpuprim_ticket ticket, void *out_data);

/* Reads the data if it has arrived, but leaves the ticket in flight, so it keeps its buffer. */
bool gp_download_peek(gp_driver *driver, gpuprim_ticket ticket, void *out_data);

/* Ends the ticket unread, unless it is 0. */
void gp_download_drop(gp_driver *driver, gpuprim_ticket ticket);

bool gp_is_staging(const gp_driver *driver, uint32_t buffer);

void gp_staging_free(gp_driver *driver, bool in_flight_too);

#endif

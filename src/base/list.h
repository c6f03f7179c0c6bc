/* A growing array. A zeroed struct is an empty list, and free(items) releases it. */
#ifndef GPUPRIM_BASE_LIST_H
#define GPUPRIM_BASE_LIST_H

#include "base/error.h"

typedef struct gp_list {
    void *items;
    uint32_t count;
    uint32_t capacity;
} gp_list;

/* Appends a zeroed item and returns it, or returns null after reporting an error. */
void *gp_list_add(gp_error *error, gp_list *list, size_t item_size);

#endif

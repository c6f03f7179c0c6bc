/* A growing array. All zeros is an empty one, and free(items) ends it. */
#ifndef GPUPRIM_BASE_LIST_H
#define GPUPRIM_BASE_LIST_H

#include "base/error.h"

typedef struct gp_list {
    void *items;
    uint32_t count;
    uint32_t capacity;
} gp_list;

/* A zeroed item at the end, or null after reporting. */
void *gp_list_add(gp_error *error, gp_list *list, size_t item_size);

#endif

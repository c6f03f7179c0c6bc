#include "base/list.h"

#include "base/arithmetic.h"

#include <stdlib.h>

void *gp_list_add(gp_error *error, gp_list *list, size_t item_size) {
    if (list->count == list->capacity) {
        uint32_t capacity = gp_max(2 * list->capacity, 16);
        void *items = realloc(list->items, capacity * item_size);
        if (!items) {
            gp_report(error, GPUPRIM_ERROR_MEMORY, "out of host memory");
            return NULL;
        }
        list->items = items;
        list->capacity = capacity;
    }
    return memset((char *)list->items + list->count++ * item_size, 0, item_size);
}

// Writes quad `index` of a block that has `quads`: at once if it `is_whole`, and otherwise
// those of its items that are below `end`.
#define GP_WRITE_QUAD(view, view_set_quad, index, quad, is_whole, end)                             \
    if (is_whole) {                                                                                \
        view_set_quad(index, quad);                                                                \
    } else {                                                                                       \
        for (uint k = 0u; k < 4u; k++) {                                                           \
            if (4u * (index) + k < (end)) {                                                        \
                view(4u * (index) + k) = quad[k];                                                  \
            }                                                                                      \
        }                                                                                          \
    }

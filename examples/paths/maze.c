#include "maze.h"

#include "check.h"
#include "noise.h"

#include <math.h>
#include <stdlib.h>

enum {
    SIDES = 4,
    CELLS_PER_SHORTCUT = 25
};

static uint32_t neighbour(const maze *m, uint32_t cell, uint32_t side) {
    const uint32_t x = cell % m->columns + (side == 0) - (side == 2);
    const uint32_t y = cell / m->columns + (side == 1) - (side == 3);
    return x < m->columns && y < m->rows ? y * m->columns + x : GPUPRIM_NONE;
}

static void open_door(maze *m, uint32_t cell, uint32_t side) {
    m->doors[cell] |= 1u << side;
    m->doors[neighbour(m, cell, side)] |= 1u << (side ^ 2);
}

/* A random depth-first walk; a cell with no door has not been visited. */
static void carve(maze *m, uint64_t *random) {
    uint32_t *trail = demo_array(m->cell_count, sizeof *trail);
    for (uint32_t length = 1; length > 0;) {
        const uint32_t cell = trail[length - 1];
        uint32_t choices[SIDES];
        uint32_t choice_count = 0;
        for (uint32_t side = 0; side < SIDES; side++) {
            const uint32_t next = neighbour(m, cell, side);
            if (next != GPUPRIM_NONE && m->doors[next] == 0) {
                choices[choice_count++] = side;
            }
        }
        if (choice_count == 0) {
            length--;
        } else {
            const uint32_t side = choices[demo_random_below(random, choice_count)];
            open_door(m, cell, side);
            trail[length++] = neighbour(m, cell, side);
        }
    }
    free(trail);
}

static void add_shortcuts(maze *m, uint64_t *random) {
    for (uint32_t i = 0; i < m->cell_count / CELLS_PER_SHORTCUT; i++) {
        const uint32_t cell = demo_random_below(random, m->cell_count);
        const uint32_t side = demo_random_below(random, SIDES);
        if (neighbour(m, cell, side) != GPUPRIM_NONE) {
            open_door(m, cell, side);
        }
    }
}

static void list_edges(maze *m) {
    for (uint32_t cell = 0; cell < m->cell_count; cell++) {
        for (uint32_t side = 0; side < SIDES; side++) {
            if (m->doors[cell] >> side & 1) {
                m->edges[m->edge_count++] = neighbour(m, cell, side);
            }
        }
        m->offsets[cell + 1] = m->edge_count;
    }
}

maze maze_create(uint32_t columns, uint32_t rows, uint32_t seed) {
    maze m = {.columns = columns, .rows = rows, .cell_count = columns * rows};
    m.doors = demo_array(m.cell_count, sizeof *m.doors);
    m.offsets = demo_array(m.cell_count + 1, sizeof *m.offsets);
    m.edges = demo_array(m.cell_count, SIDES * sizeof *m.edges);
    uint64_t random = seed;
    carve(&m, &random);
    add_shortcuts(&m, &random);
    list_edges(&m);
    return m;
}

void maze_free(maze *m) {
    free(m->doors);
    free(m->offsets);
    free(m->edges);
}

uint32_t maze_border_cell(const maze *m, double turns) {
    const uint32_t half = m->columns + m->rows - 2;
    const uint32_t place = (uint32_t)(fmod(turns, 1.0) * 2 * half);
    const uint32_t along = place % half;
    const uint32_t cell = along < m->columns ? along : (along - m->columns + 2) * m->columns - 1;
    /* The second half of the border mirrors the first through the centre. */
    return place < half ? cell : m->cell_count - 1 - cell;
}

/* A random maze of square cells, as a graph. */
#ifndef GPUPRIM_EXAMPLES_MAZE_H
#define GPUPRIM_EXAMPLES_MAZE_H

#include <stdint.h>

/* Cell (x, y) is vertex y * columns + x. */
typedef struct maze {
    uint32_t columns, rows, cell_count, edge_count;
    uint32_t *doors; /* a cell's open sides: bits 0 to 3 for +x, +y, -x and -y */
    uint32_t *offsets, *edges;
} maze;

/* Every cell can be reached, some of them by several ways. */
maze maze_create(uint32_t columns, uint32_t rows, uint32_t seed);
void maze_free(maze *m);

/* The cell that lies `turns` of the way around the border. */
uint32_t maze_border_cell(const maze *m, double turns);

#endif

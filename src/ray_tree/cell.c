/* Divides a cell's pieces and its budget between its halves, clipping the triangles that the plane
 * runs through (Wald and Havran 2006, "On building fast kd-trees for ray tracing, and on doing that
 * in O(N log N)").
 *
 * A cell is split only if both halves fit in its share of the budget. A level therefore holds O(n)
 * pieces whatever the input, and there are O(log n) levels. */
#include "ray_tree/build.h"

void gp_ray_divide(const gp_ray_triangle *triangles, const gp_ray_cell *cell,
                   const gp_ray_split *split, gp_ray_piece *room, gp_ray_cell out_halves[2]) {
    const gp_ray_plane plane = split->plane;
    gp_ray_piece *lower = gp_ray_smaller_side(split) ? cell->pieces : room;
    gp_ray_piece *upper = gp_ray_smaller_side(split) ? room : cell->pieces;
    uint32_t below = 0;
    uint32_t above = 0;
    for (uint32_t i = 0; i < cell->count; i++) {
        const gp_ray_piece *piece = &cell->pieces[i];
        bool found[2] = {
            piece->box.min[plane.axis]<plane.position, piece->box.max[plane.axis]> plane.position};
        if (found[0] & found[1]) {
            uint32_t triangle = piece->triangle;
            gp_ray_box boxes[2];
            gp_ray_clip(&triangles[triangle], &cell->box, &piece->box, plane, boxes, found);
            lower[below] = (gp_ray_piece){boxes[0], triangle};
            upper[above] = (gp_ray_piece){boxes[1], triangle};
        } else {
            gp_ray_piece *next[2] = {&lower[below], &upper[above]};
            *next[found[1]] = *piece;
        }
        below += found[0];
        above += found[1];
    }

    const uint32_t counts[2] = {below, above};
    uint32_t spare = cell->rows - gp_ray_split_rows(counts);
    uint32_t lower_spare = below ? (uint32_t)((uint64_t)spare * below / (below + above)) : 0;
    for (uint32_t side = 0; side < 2; side++) {
        out_halves[side] = (gp_ray_cell){.box = gp_ray_half(cell->box, plane, side),
                                         .pieces = side ? upper : lower,
                                         .count = counts[side],
                                         .rows = gp_ray_leaf_rows(counts[side]) +
                                                 (side ? spare - lower_spare : lower_spare),
                                         .levels = cell->levels - 1};
    }
}

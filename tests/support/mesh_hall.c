/* A building, whose triangles differ in size as much as those of real architecture. */
#include "mesh_builder.h"

enum {
    BAYS = 12,
    COLUMN_SIDES = 64,
    FLUTES = 16,
    ARCH_STEPS = 48,
    MOULDING_SIDES = 8,
    ROOM = 1 << 16 /* for vertices, and for triangles */
};

static const double pi = 3.141592653589793;
static const double bay = 5; /* from one column to the next */
static const double hall_length = 5 * BAYS;
static const double nave = 6;   /* from the middle to an arcade */
static const double aisle = 12; /* from the middle to an outer wall */

/* Heights. */
static const double springing = 7; /* where the arches start */
static const double arcade_top = 10;
static const double aisle_eaves = 9;
static const double aisle_top = 12;
static const double nave_eaves = 17;
static const double ridge = 21;

static void add_quad(mesh *m, vector a, vector b, vector c, vector d) {
    const uint32_t first = m->vertex_count;
    add_point(m, a);
    add_point(m, b);
    add_point(m, c);
    add_point(m, d);
    add_triangle(m, first, first + 1, first + 2);
    add_triangle(m, first, first + 2, first + 3);
}

/* Joins the last `rings` rings of `sides` vertices into a tube. */
static void join_rings(mesh *m, uint32_t rings, uint32_t sides) {
    for (uint32_t here = m->vertex_count - rings * sides; here + sides < m->vertex_count;
         here += sides) {
        for (uint32_t side = 0; side < sides; side++) {
            const uint32_t next = (side + 1) % sides;
            add_triangle(m, here + side, here + sides + side, here + sides + next);
            add_triangle(m, here + side, here + sides + next, here + next);
        }
    }
}

/* A box around the line between two points. If the line is upright, `width` lies along x. */
static void add_beam(mesh *m, vector from, vector to, double width, double depth) {
    const vector along = unit(minus(to, from));
    const vector level =
        fabs(along.y) > 0.99 ? (vector){1, 0, 0} : unit(cross(along, (vector){0, 1, 0}));
    const vector other = cross(along, level);
    const uint32_t first = m->vertex_count;
    for (uint32_t i = 0; i < 8; i++) {
        const vector edge =
            add_scaled(i < 4 ? from : to, (i + 1) & 2 ? width / 2 : -width / 2, level);
        add_point(m, add_scaled(edge, i & 2 ? depth / 2 : -depth / 2, other));
    }
    join_rings(m, 2, 4);
    for (uint32_t end = first; end < first + 8; end += 4) {
        add_triangle(m, end, end + 1, end + 2);
        add_triangle(m, end, end + 2, end + 3);
    }
}

/* A flat strip that runs the hall's whole length. */
static void add_strip(mesh *m, double y0, double z0, double y1, double z1) {
    add_quad(m, (vector){0, y0, z0}, (vector){hall_length, y0, z0}, (vector){hall_length, y1, z1},
             (vector){0, y1, z1});
}

/* The building is symmetric, and `hand` is 1 or -1 for the half with that sign of z. */
static void add_shell(mesh *m, double hand) {
    const double inner = hand * nave;
    const double outer = hand * aisle;
    add_strip(m, 0, outer, aisle_eaves, outer);
    add_strip(m, aisle_eaves, outer, aisle_top, inner);
    add_strip(m, arcade_top, inner, nave_eaves, inner);
    add_strip(m, nave_eaves, inner, ridge, 0);
    for (int end = 0; end < 2; end++) {
        const double x = end * hall_length;
        add_quad(m, (vector){x, 0, inner}, (vector){x, 0, outer}, (vector){x, aisle_eaves, outer},
                 (vector){x, aisle_top, inner});
        add_quad(m, (vector){x, 0, 0}, (vector){x, 0, inner}, (vector){x, nave_eaves, inner},
                 (vector){x, ridge, 0});
    }
}

/* A plinth, a turned base, a fluted shaft, a capital and the slab on top of it. */
static void add_column(mesh *m, double x, double z) {
    static const struct {
        double y, radius, flute_depth;
    } profile[] = {{0.3, 0.56, 0},    {0.38, 0.62, 0},   {0.46, 0.56, 0},   {0.54, 0.5, 0},
                   {0.62, 0.54, 0},   {0.7, 0.45, 0.04}, {2.5, 0.45, 0.04}, {4.3, 0.42, 0.04},
                   {6.1, 0.38, 0.04}, {6.2, 0.44, 0},    {6.3, 0.4, 0},     {6.55, 0.48, 0},
                   {6.75, 0.62, 0}};
    const uint32_t rings = sizeof profile / sizeof *profile;
    for (uint32_t ring = 0; ring < rings; ring++) {
        for (uint32_t side = 0; side < COLUMN_SIDES; side++) {
            const double angle = 2 * pi * side / COLUMN_SIDES;
            const double radius =
                profile[ring].radius - profile[ring].flute_depth * fabs(sin(angle * FLUTES / 2));
            add_point(m,
                      (vector){x + radius * cos(angle), profile[ring].y, z + radius * sin(angle)});
        }
    }
    join_rings(m, rings, COLUMN_SIDES);
    add_beam(m, (vector){x, 0, z}, (vector){x, 0.3, z}, 1.3, 1.3);
    add_beam(m, (vector){x, 6.75, z}, (vector){x, springing, z}, 1.3, 1.3);
}

static vector on_arch(double middle, double z, double radius, uint32_t step) {
    const double angle = pi * step / ARCH_STEPS;
    return (vector){middle + radius * cos(angle), springing + radius * sin(angle), z};
}

/* A round moulding, and the wall above it. */
static void add_arch(mesh *m, double middle, double z) {
    for (uint32_t step = 0; step <= ARCH_STEPS; step++) {
        for (uint32_t side = 0; side < MOULDING_SIDES; side++) {
            const double angle = 2 * pi * side / MOULDING_SIDES;
            add_point(m, on_arch(middle, z + 0.45 * sin(angle), bay / 2 - 0.25 + 0.25 * cos(angle),
                                 step));
        }
    }
    join_rings(m, ARCH_STEPS + 1, MOULDING_SIDES);
    for (uint32_t step = 0; step < ARCH_STEPS; step++) {
        const vector a = on_arch(middle, z, bay / 2, step);
        const vector b = on_arch(middle, z, bay / 2, step + 1);
        add_quad(m, a, b, (vector){b.x, arcade_top, z}, (vector){a.x, arcade_top, z});
    }
}

/* Half of the timbers that carry the roofs above a pair of columns. */
static void add_truss(mesh *m, double x, double hand) {
    const vector eaves = {x, nave_eaves - 0.3, hand * nave};
    add_beam(m, eaves, (vector){x, ridge - 0.3, 0}, 0.25, 0.35);
    add_beam(m, (vector){x, nave_eaves, 0}, (vector){x, 18.7, hand * nave / 2}, 0.2, 0.2);
    add_beam(m, (vector){x, aisle_eaves - 0.3, hand * aisle},
             (vector){x, aisle_top - 0.3, hand * nave}, 0.25, 0.35);
}

static void add_purlin(mesh *m, double y, double z) {
    add_beam(m, (vector){0, y, z}, (vector){hall_length, y, z}, 0.2, 0.25);
}

static void add_bench(mesh *m, double x, double hand) {
    const double near = hand;
    const double far = hand * (nave - 1.2);
    add_beam(m, (vector){x, 0.45, near}, (vector){x, 0.45, far}, 0.45, 0.05);
    add_beam(m, (vector){x - 0.22, 0.75, near}, (vector){x - 0.22, 0.75, far}, 0.04, 0.4);
    add_beam(m, (vector){x, 0, near}, (vector){x, 0.95, near}, 0.5, 0.06);
    add_beam(m, (vector){x, 0, far}, (vector){x, 0.95, far}, 0.5, 0.06);
}

static void add_half(mesh *m, double hand) {
    add_shell(m, hand);
    for (uint32_t i = 0; i < BAYS; i++) {
        add_arch(m, bay * (i + 0.5), hand * nave);
        if (i > 0) {
            add_column(m, bay * i, hand * nave);
            add_truss(m, bay * i, hand);
        }
    }
    add_purlin(m, 18.1, hand * 4);
    add_purlin(m, 19.4, hand * 2);
    add_purlin(m, 10.3, hand * 9);
    for (uint32_t row = 0; row < 24; row++) {
        add_bench(m, 8 + 1.5 * row, hand);
    }
}

mesh mesh_hall(void) {
    mesh m = with_room(ROOM, ROOM);
    add_strip(&m, 0, -aisle, 0, aisle);
    add_half(&m, 1);
    add_half(&m, -1);
    add_purlin(&m, ridge - 0.25, 0);
    for (uint32_t i = 1; i < BAYS; i++) {
        const double x = bay * i;
        const double tie = nave_eaves - 0.3;
        add_beam(&m, (vector){x, tie, -nave}, (vector){x, tie, nave}, 0.3, 0.4);
        add_beam(&m, (vector){x, tie, 0}, (vector){x, ridge - 0.3, 0}, 0.25, 0.25);
    }
    return m;
}

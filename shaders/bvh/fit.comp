// Works out the nodes' boxes from the items, for a build and for a refit.
//
// An invocation starts at each node that has only leaves, and climbs. It leaves its node's exact box for
// the parent, and goes on there if it is the last of the parent's nodes to arrive. Nobody waits.
#include "bvh/exact_bounds.glsl"
#include "bvh/piles.glsl"

// The grid on which a node's children are rounded outwards.
struct Grid {
    vec3 centre;
    uvec3 exponents;
    bvec3 unbounded; // the box is empty or huge, so steps are huge too, and the outer bytes infinite
};

Grid grid_over(gpm_impl_box box) {
    uvec3 bits = max(floatBitsToUint(box.low) & 0x7FFFFFFFu, floatBitsToUint(box.high) & 0x7FFFFFFFu);
    bvec3 unbounded = greaterThan(bits, uvec3(floatBitsToUint(2e37)));
    precise vec3 centre = mix(box.low * 0.5 + box.high * 0.5, vec3(0.0), unbounded);
    precise vec3 least_step = max(max(box.high - centre, centre - box.low), 1e-33) * (1.0 / 126.0);
    least_step = mix(least_step, vec3(1e38), unbounded);
    return Grid(centre, (floatBitsToUint(least_step) >> 23u) + 1u, unbounded);
}

// Adds a child's bytes to its node's words. The margin covers the rounding here, and where a query
// subtracts its origin from the centre.
void add_child(Grid grid, gpm_impl_box box, uint child, inout uvec3 lows, inout uvec3 highs) {
    const float margin = 1.0 / 1024.0;
    vec3 per_step = uintBitsToFloat((254u - grid.exponents) << 23u);
    precise vec3 low = floor((box.low - grid.centre) * per_step - margin);
    precise vec3 high = ceil((box.high - grid.centre) * per_step + margin);
    bool is_empty = box.low.x > box.high.x;
    low = is_empty ? vec3(127.0) : mix(low, vec3(-127.0), grid.unbounded);
    high = is_empty ? vec3(-127.0) : mix(high, vec3(127.0), grid.unbounded);
    lows |= (uvec3(ivec3(low)) & 0xFFu) << 8u * child;
    highs |= (uvec3(ivec3(high)) & 0xFFu) << 8u * child;
}

Bounds fit_node(uint row, uvec4 links, uint parent) {
    Bounds children[4] = Bounds[](bounds_of(links.x), bounds_of(links.y), bounds_of(links.z),
                                  bounds_of(links.w));
    Bounds own = join(join(children[0], children[1]), join(children[2], children[3]));
    bool may_be_pile = uint(KIND) == GP_BVH_TRIANGLES && children[0].box == children[1].box;
    Grid grid = grid_over(own.box);
    uvec3 lows = uvec3(0u);
    uvec3 highs = uvec3(0u);
    for (uint child = 0u; child < 4u; child++) {
        add_child(grid, children[child].box, child, lows, highs);
    }
    uint exponents = grid.exponents.x | grid.exponents.y << 8u | grid.exponents.z << 16u;
    tree_set_quad(row + 1u, uvec4(floatBitsToUint(grid.centre), exponents));
    tree_set_quad(row + 2u, uvec4(lows, own.extra));
    tree_set_quad(row + 3u, uvec4(highs, parent));
    if (may_be_pile && own.extra == 0u) {
        own.extra = pile_at(row);
        tree_word(row + 2u, 3u) = own.extra;
    }
    return own;
}

// Rays may project only boxes that hold whole triangles. From nearby, the slack is too thin to repay that.
void write_bounds(gpm_impl_box box) {
    bool may_project = uint(KIND) == GP_BVH_TRIANGLES && CUTS == 0;
    float far = may_project ? 4096.0 * min(gpm_impl_largest(box.high - box.low), 1e30) : gpm_UNLIMITED;
    tree_header(GP_BVH_HEADER_FAR) = floatBitsToUint(far);
    for (int axis = 0; axis < 3; axis++) {
        tree_header(GP_BVH_HEADER_BOUNDS + axis) = floatBitsToUint(box.low[axis]);
        tree_header(GP_BVH_HEADER_BOUNDS + 3 + axis) = floatBitsToUint(box.high[axis]);
    }
}

uint count_nodes(uvec4 links) {
    uvec4 leaves = links >> 31u;
    return 4u - leaves.x - leaves.y - leaves.z - leaves.w;
}

// Arrivals are counted in the spare byte of the parent's `exponents`, which fit_node then clears.
void climb(uint row, uvec4 links) {
    while (true) {
        uint parent = tree_word(row + 3u, 3u);
        Bounds own = fit_node(row, links, parent);
        send_bounds(row, own);
        if (parent == GP_BVH_NONE) {
            write_bounds(own.box);
            return;
        }
        row = parent & ~(GP_BVH_TOP | 3u);
        links = tree_quad(row);
        memoryBarrierBuffer();
        if ((atomicAdd(tree_word(row + 1u, 3u), 1u << 24u) >> 24u) + 1u != count_nodes(links)) {
            return;
        }
        gp_fence_before_receiving();
    }
}

void main() {
    if (!IS_AS_BUILT) {
        return;
    }
    uint nodes = tree_header(GP_BVH_HEADER_NODE_COUNT);
    uint row = node_row + GP_BVH_NODE_ROWS * gp_item();
    if (nodes == 0u && gp_item() == 0u) {
        write_bounds(leaf_bounds(tree_header(GP_BVH_HEADER_ROOT)).box);
    } else if (gp_item() < nodes && count_nodes(tree_quad(row)) == 0u) {
        climb(row, tree_quad(row));
    }
}

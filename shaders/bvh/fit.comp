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

// A float's exponent and the first bit of its mantissa count half octaves.
uint size_code(uint leaves) {
    return (floatBitsToUint(float(leaves)) - floatBitsToUint(1.0)) >> 22u;
}

Bounds if_node(uint link) {
    return link < GP_BVH_LEAF ? receive_bounds(link) : Bounds(gpm_impl_EMPTY, 0u, 0u);
}

Bounds if_leaf(uint link, Bounds otherwise) {
    return link >= GP_BVH_LEAF ? leaf_bounds(link) : otherwise;
}

// All the child nodes' bounds are asked for before any leaf's loop, so that their waits overlap. Taking the
// children in turn slows a refit by a sixth on NVIDIA.
Bounds fit_node(uint row, uvec4 links, uint parent, uint pile) {
    Bounds nodes[4] = Bounds[](if_node(links.x), if_node(links.y), if_node(links.z), if_node(links.w));
    Bounds children[4] = Bounds[](if_leaf(links.x, nodes[0]), if_leaf(links.y, nodes[1]),
                                  if_leaf(links.z, nodes[2]), if_leaf(links.w, nodes[3]));
    Bounds own = join(join(children[0], children[1]), join(children[2], children[3]));
    own.extra = own.extra != 0u ? own.extra : pile;
    Grid grid = grid_over(own.box);
    uvec3 lows = uvec3(0u);
    uvec3 highs = uvec3(0u);
    for (uint child = 0u; child < 4u; child++) {
        add_child(grid, children[child].box, child, lows, highs);
    }
    uvec4 bytes = uvec4(grid.exponents, size_code(own.leaves)) << uvec4(0u, 8u, 16u, 24u);
    tree_set_quad(row + 1u, uvec4(floatBitsToUint(grid.centre), bytes.x | bytes.y | bytes.z | bytes.w));
    tree_set_quad(row + 2u, uvec4(lows, own.extra));
    tree_set_quad(row + 3u, uvec4(highs, parent));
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

// Arrivals are counted in the top two bits of the parent's `size`, which fit_node then clears. Only a pile's
// parent can be a pile, so most invocations look for one only where they start.
void climb(uint row, uvec4 links) {
    bool may_be_pile = uint(KIND) == GP_BVH_TRIANGLES;
    while (true) {
        uint parent = tree_word(row + 3u, 3u);
        Bounds own = fit_node(row, links, parent, may_be_pile ? pile_at(row) : 0u);
        may_be_pile = may_be_pile && own.extra >= GP_BVH_LEAF;
        send_bounds(row, own);
        if (parent == GP_BVH_NONE) {
            write_bounds(own.box);
            return;
        }
        row = parent & ~(GP_BVH_TOP | 3u);
        links = tree_quad(row);
        memoryBarrierBuffer();
        if ((atomicAdd(tree_word(row + 1u, 3u), 1u << 30u) >> 30u) + 1u != count_nodes(links)) {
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

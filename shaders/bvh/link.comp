// Makes a node of each marked fork, with its links but no boxes yet.
#include "bvh/built.glsl"
#include "bvh/order.glsl"
#include "bvh/plan.glsl"

@out wide tree
@in wide forks
@in ups
@in node_ends // the inclusive sums of choose.comp's marks
@in sections  // in segments: from find_sections.comp

bool is_marked(uint fork) {
    return fork != 0u && node_ends(fork) != node_ends(fork - 1u);
}

uint row_of(uint fork) {
    return node_row + GP_BVH_NODE_ROWS * (node_ends(fork) - 1u);
}

bool is_gathered(uint link) {
    return link < GP_BVH_LEAF && !is_marked(link);
}

// Replaces a fork that is no node with its two subtrees.
uvec4 open_one(uvec4 links) {
    if (is_gathered(links.x)) {
        return uvec4(forks_pair(links.x), links.yz);
    }
    if (is_gathered(links.y)) {
        return uvec4(links.x, forks_pair(links.y), links.z);
    }
    return is_gathered(links.z) ? uvec4(links.xy, forks_pair(links.z)) : links;
}

void link_segment(uint place) {
    uint segment = sections(order_word(place, 1u)) - 1u;
    uint root = order(place);
    if (segment < segment_count) {
        tree_word(SEGMENT_ROW(segment) + 1u, 3u) = root < GP_BVH_LEAF ? row_of(root) : root;
    }
}

void main() {
    uint fork = gp_item();
    if (fork + 1u == gp_count()) {
        tree_header(GP_BVH_HEADER_NODE_COUNT) = node_ends(fork);
    }
    if (fork < gp_count() && starts_section(fork)) {
        link_segment(fork);
    }
    if (fork >= gp_count() || !is_marked(fork)) {
        return;
    }
    uint row = row_of(fork);
    uvec4 links = open_one(open_one(uvec4(forks_pair(fork), GP_BVH_NONE, GP_BVH_NONE)));
    for (int child = 0; child < 4; child++) {
        if (links[child] < GP_BVH_LEAF) {
            uint top = IN_SEGMENTS != 0 ? ups(links[child]) & GP_BVH_TOP : 0u;
            links[child] = row_of(links[child]);
            tree_word(links[child] + 3u, 3u) = top + row + uint(child);
        }
    }
    tree_set_quad(row, links);
    tree_set_quad(row + 1u, uvec4(0u));
    if (ups(fork) == GP_NONE) {
        tree_header(GP_BVH_HEADER_ROOT) = row;
        tree_word(row + 3u, 3u) = GP_BVH_NONE;
    }
}

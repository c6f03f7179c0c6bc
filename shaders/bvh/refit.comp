// Copies the items again, and works out the boxes from the leaves up, with an invocation for each node.
//
// Neighbouring slots hold neighbouring nodes, so most subtrees lie within one work group, which
// finishes them in shared memory. From there their boxes climb: at each node, the first of the two
// children to arrive leaves its box and stops, and the second goes on with both. Nobody waits.
#include "bvh/inputs.glsl"
#include "bvh/node.glsl"

@inout received wide tree
@param count given_count // the items that the host gives now; the pass covers those of the build
@param uint node_row     // the row of `tree` at which the nodes start

// The first word of a child's box in its node.
uint box_word(uint is_second) {
    return 4u + 6u * is_second;
}

void send_box(uint node, uint first, gpm_impl_box box) {
    for (int axis = 0; axis < 3; axis++) {
        gp_send(tree_word(node, first + uint(axis)), floatBitsToUint(box.low[axis]));
        gp_send(tree_word(node, first + 3u + uint(axis)), floatBitsToUint(box.high[axis]));
    }
}

#define received_word(node, word) gp_receive(tree_word(node, word))

// Carries a child's box towards the root, until it is the first of two to arrive at a node. `parent` is
// the node's row, plus 1 for a second child.
void climb(uint parent, gpm_impl_box box) {
    while (true) {
        uint node = parent & ~1u;
        uint grandparent = tree_word(node, 3u);
        send_box(node, box_word(parent & 1u), box);
        if (node == 0u) {
            return;
        }
        memoryBarrierBuffer();
        if ((atomicXor(tree_word(node, 2u), GP_BVH_ONE_ARRIVED) & GP_BVH_ONE_ARRIVED) == 0u) {
            return;
        }
        gp_fence_before_receiving();
        uint other = box_word(~parent & 1u);
        box = gpm_impl_join(box, gpm_impl_box(LOAD_VEC3(received_word, node, other),
                                              LOAD_VEC3(received_word, node, other + 3u)));
        parent = grandparent;
    }
}

shared uint finished_in[THREADS]; // the round in which each node was finished, or GP_NONE
shared uint last_round;           // the last round in which any node was finished

// The invocation that owns the node at a row, or THREADS or more if it is not in this group.
uint owner_of(uint row) {
    return row == 0u ? GP_NONE : (row - node_row) / GP_BVH_NODE_ROWS - gp_group() * THREADS;
}

bool is_item(uint link) {
    return link >= GP_BVH_LEAF && link != GP_BVH_NONE;
}

bool is_finished(uint row, uint before_round) {
    return owner_of(row) < THREADS && finished_in[owner_of(row) % THREADS] < before_round;
}

gpm_impl_box load_child(uint link, uint parent, uint given) {
    uint item = (link - GP_BVH_LEAF - item_row(0u)) / GP_BVH_ITEM_ROWS(uint(KIND));
    return is_item(link) ? load_item(item, item < given, parent) : gpm_impl_EMPTY;
}

// Returns whether the node's whole subtree is in this group. If so, `first` and `second` get its boxes.
bool finish_in_group(uint node, uvec2 links, inout gpm_impl_box first, inout gpm_impl_box second) {
    bool finished = false;
    finished_in[GP_THREAD] = GP_NONE;
    last_round = 0u;
    GP_BARRIER();
    for (uint round = 1u; last_round + 1u >= round; round++) {
        if (!finished && node != 0u && (is_item(links.x) || is_finished(links.x, round)) &&
            (is_item(links.y) || is_finished(links.y, round))) {
            first = is_item(links.x) ? first : box_at(owner_of(links.x));
            second = is_item(links.y) ? second : box_at(owner_of(links.y));
            put_box(GP_THREAD, gpm_impl_join(first, second));
            finished_in[GP_THREAD] = round;
            last_round = round;
            finished = true;
        }
        GP_BARRIER();
    }
    return finished;
}

// Slot 0 has no node, so its invocation takes the node in row 0, above the root.
void refit_node(bool exists, uint given) {
    uint node = exists && gp_item() > 0u ? node_row + GP_BVH_NODE_ROWS * gp_item() : 0u;
    uvec4 head = exists ? tree_quad(node) : uvec4(GP_BVH_NONE);
    gpm_impl_box first = load_child(head.x, node, given);
    gpm_impl_box second = load_child(head.y, node + 1u, given);
    uint parent = GP_NONE;
    if (finish_in_group(node, head.xy, first, second)) {
        store_boxes(node, first, second);
        parent = is_finished(head.w & ~1u, GP_NONE) ? GP_NONE : head.w;
    } else if (is_item(head.x) || is_item(head.y)) {
        parent = is_item(head.x) ? node : node + 1u;
    }
    if (parent != GP_NONE) {
        climb(parent, gpm_impl_join(first, second));
    }
}

void main() {
    if (tree_word(0u, GP_BVH_HEADER_TAG) != uint(GP_TAG_OF(GPUPRIM_MODULE_BVH))) {
        return; // the buffer lost its memory, which core/check_tag.comp reports
    }
    // The tree can differ from what the CPU expects only if conditional rendering dropped a build.
    bool expected = tree_word(0u, GP_BVH_HEADER_KIND) == uint(KIND) &&
                    tree_word(0u, GP_BVH_HEADER_NODES) == node_row;
    uint built = expected ? tree_word(0u, GP_BVH_HEADER_COUNT) : 0u;
    uint given = given_count();
    if (gp_item() == 0u && given != built) {
        gp_raise(GP_FAULT_COUNT_CHANGED);
    }
    refit_node(gp_item() < built, given);
}

// One level of a build: PLOC (Meister and Bittner 2018, "Parallel locally-ordered clustering for
// bounding volume hierarchy construction") within a tile of clusters that are in the curve's order.
//
// In each round, every cluster picks the neighbour with which it makes the smallest box, and those that
// pick each other become a node. The tile stops at GP_BVH_KEPT clusters, which go to the next level. A
// level with only one tile merges up to the root. Nothing races, so the tree is always the same.
//
// A cluster is two quads: its box, its link, and a free node slot. Each item brings one slot. A merge
// uses the second cluster's slot for the new node, and the merged cluster keeps the first's.
#include "bvh/build.h"
#include "bvh/node.glsl"
#include "geometry/tag.h"
#include "lib/group/scan.glsl"
#include "modules/bvh/layout.h"

@out wide tree, out_clusters
@in wide clusters
@in order // the items' indices in the curve's order; only level 0 reads it
@param count item_count
@param uint own_level, item_kind, node_row // node_row is the row of `tree` at which the nodes start

const uint REACH = 8u; // neighbours on each side

// Areas are compared by their leading bits only, since tied clusters pair off evenly, which saves rounds.
// From this round on, each round drops one more bit, so that no input takes more than about 60 rounds.
const uint PATIENCE = 36u;

struct Cluster {
    gpm_impl_box box;
    uint link; // GP_BVH_NONE if there is no cluster
    uint slot;
};

shared uvec2 names[THREADS]; // each cluster's link and slot
shared uint picks[THREADS];  // the place of the neighbour that each cluster picked

Cluster cluster_at(uint place) {
    uvec2 name = names[place];
    return Cluster(box_at(place), name.x, name.y);
}

// Compacts the clusters in order, gives each invocation the one at its place, and returns their number.
uint line_up(inout Cluster own) {
    uint count;
    uint place = gp_group_scan(own.link != GP_BVH_NONE ? 1u : 0u, count);
    if (own.link != GP_BVH_NONE) {
        put_box(place, own.box);
        names[place] = uvec2(own.link, own.slot);
    }
    GP_BARRIER();
    own = GP_THREAD < count ? cluster_at(GP_THREAD) : Cluster(gpm_impl_EMPTY, GP_BVH_NONE, 0u);
    return count;
}

// The cost of merging with `other`: the joint area, over 5 bits that say where `other` is. Both clusters
// give a pair the same cost, and no cycle of pairs ties, so the cheapest pair is picked from both sides.
uint cost_of(gpm_impl_box own, uint other, uint apart, bool before, uint area_mask) {
    gpm_impl_box both = gpm_impl_join(own, box_at(other));
    precise vec3 size = clamp(both.high - both.low, 0.0, 1e19);
    precise float area = fma(size.x, size.y + size.z, size.y * size.z);
    uint odd = (before ? other : GP_THREAD) & 1u;
    return (floatBitsToUint(area) & area_mask) | (apart - 1u) << 2u | odd << 1u | (before ? 0u : 1u);
}

// Returns the place of the cheapest neighbour within REACH.
uint pick(gpm_impl_box own, uint count, uint turn) {
    uint area_mask = 0x7FFFFFFFu & ~0u << min(16u + max(turn, PATIENCE) - PATIENCE, 31u);
    uint least = GP_NONE;
    for (uint apart = 1u; apart <= GP_ROLLED(REACH); apart++) {
        uint before = cost_of(own, (GP_THREAD - apart) % THREADS, apart, true, area_mask);
        uint after = cost_of(own, (GP_THREAD + apart) % THREADS, apart, false, area_mask);
        least = min(least, apart <= GP_THREAD ? before : GP_NONE);
        least = min(least, GP_THREAD + apart < count ? after : GP_NONE);
    }
    uint apart = (least >> 2u & 7u) + 1u;
    return (least & 1u) != 0u ? GP_THREAD + apart : GP_THREAD - apart;
}

// A node's marks (see modules/bvh/layout.h): a ray first visits the child that it meets first along the
// axis on which the children are farthest apart.
uint marks_of(gpm_impl_box first, gpm_impl_box second) {
    precise vec3 apart = (second.low - first.low) + (second.high - first.high);
    uvec3 bits = floatBitsToUint(apart);
    uint most = gpm_impl_largest_bits(apart);
    uint along = (bits.x & 0x7FFFFFFFu) == most ? bits.x : (bits.y & 0x7FFFFFFFu) == most ? bits.y : bits.z;
    uint down = along == bits.x ? 0xAAu : along == bits.y ? 0xCCu : 0xF0u;
    return most >= gpm_impl_infinity ? 0u : along >> 31u != 0u ? down ^ 0xFFu : down;
}

// Writes a node, and its children's parent words. Its own parent word is written with its parent.
void write_node(uint row, Cluster first, Cluster second) {
    tree_word(row, 0u) = first.link;
    tree_word(row, 1u) = second.link;
    tree_word(row, 2u) = marks_of(first.box, second.box);
    store_boxes(row, first.box, second.box);
    if (first.link != GP_BVH_NONE) {
        tree_word(first.link & ~GP_BVH_LEAF, 3u) = row;
    }
    if (second.link != GP_BVH_NONE) {
        tree_word(second.link & ~GP_BVH_LEAF, 3u) = row + 1u;
    }
}

void merge_pairs(inout Cluster own, uint count, uint turn) {
    uint other = GP_THREAD < count ? pick(own.box, count, turn) : GP_NONE;
    picks[GP_THREAD] = other;
    GP_BARRIER();
    if (other == GP_NONE || picks[other] != GP_THREAD) {
        return;
    }
    if (other < GP_THREAD) {
        own.link = GP_BVH_NONE;
        return;
    }
    Cluster second = cluster_at(other);
    uint row = node_row + GP_BVH_NODE_ROWS * second.slot;
    write_node(row, own, second);
    own = Cluster(gpm_impl_join(own.box, second.box), row, own.slot);
}

// The first level reads the items' clusters in the curve's order, which gives them their slots.
Cluster read_cluster(uint place, uint count) {
    if (place >= count) {
        return Cluster(gpm_impl_EMPTY, GP_BVH_NONE, 0u);
    }
    uint at = own_level == 0u ? order(place) : place;
    vec4 start = uintBitsToFloat(clusters_quad(2u * at));
    uvec4 end = clusters_quad(2u * at + 1u);
    return Cluster(gpm_impl_box(start.xyz, vec3(start.w, uintBitsToFloat(end.xy))), end.z,
                   own_level == 0u ? place : end.w);
}

void write_cluster(uint place, Cluster own) {
    uvec3 high = floatBitsToUint(own.box.high);
    out_clusters_set_quad(2u * place, uvec4(floatBitsToUint(own.box.low), high.x));
    out_clusters_set_quad(2u * place + 1u, uvec4(high.yz, own.link, own.slot));
}

void write_header(Cluster root, uint items) {
    write_node(0u, root, Cluster(gpm_impl_EMPTY, GP_BVH_NONE, 0u));
    // The tag is written again, in case a sparse buffer lost its memory.
    tree_word(0u, GP_BVH_HEADER_TAG) = uint(GP_TAG_OF(GPUPRIM_MODULE_BVH));
    tree_word(0u, GP_BVH_HEADER_KIND) = item_kind;
    tree_word(0u, GP_BVH_HEADER_COUNT) = items;
    tree_word(0u, GP_BVH_HEADER_NODES) = node_row;
}

void main() {
    // Under a GPU count, the levels that the real count does not need have no clusters.
    uint items = item_count();
    uint places = items;
    for (uint level = 0u; level < own_level; level++) {
        places = places > THREADS ? gp_ceil_div(places, THREADS) * GP_BVH_KEPT : 0u;
    }
    if (gp_group() * THREADS >= max(places, own_level == 0u ? 1u : 0u)) {
        return;
    }
    bool last = places <= THREADS;
    Cluster own = read_cluster(gp_item(), places);
    uint count = line_up(own);
    for (uint turn = 0u; count > (last ? 1u : GP_BVH_KEPT); turn++) {
        merge_pairs(own, count, turn);
        count = line_up(own);
    }
    if (last && GP_THREAD == 0u) {
        write_header(own, items);
    } else if (!last && GP_THREAD < GP_BVH_KEPT) {
        write_cluster(gp_group() * GP_BVH_KEPT + GP_THREAD, own);
    }
}

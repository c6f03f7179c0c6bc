// One level of a build: PLOC (Meister and Bittner 2018, "Parallel locally-ordered clustering for
// bounding volume hierarchy construction") within a tile of clusters that are in the curve's order.
//
// In each round, every cluster picks the neighbour with which it makes the smallest box, and those that
// pick each other become a fork, or one leaf. The tile stops at GP_BVH_KEPT clusters, which go to the next
// level. A level with only one tile merges up to the root. Nothing races, so the tree is always the same.
//
// Each of the first clusters brings a free slot in `out_forks`. A merge uses the second cluster's slot, and
// the merged cluster keeps the first's. So slot 0 is never used. A link to a fork is its slot.
//
// In segments, a cluster merges within its section (see sections.glsl) until it is the whole section. Once
// each section in the tile is one cluster, the whole ones merge. Only those at the tile's two ends may not be
// whole.
#include "bvh/build.h"
#include "bvh/built.glsl"
#include "bvh/order.glsl"
#include "bvh/plan.glsl"
#include "lib/group/scan.glsl"

@out wide tree
@out wide out_forks    // the links of each; GP_BVH_NONE where a merge made a leaf instead
@out out_ups           // see plan.glsl
@out wide out_branches // optional: see branches.glsl
@out wide out_clusters // three quads each
@in wide clusters      // level 0 reads those of first_cluster.glsl
@param count item_count, first_count // the second counts the clusters of level 0
@param uint own_level
@param zeroed refused // in segments: see check_segments.comp

const uint REACH = 8u; // neighbours on each side

// Areas are compared by their leading bits only, since tied clusters pair off evenly, which saves rounds.
// From this round on, each round drops one more bit, so that no input takes more than about 60 rounds.
const uint PATIENCE = 36u;

const uint LEAF_ITEMS = 4u; // the most in a leaf
const float LEAF_GAIN = 1.0; // what one leaf fewer saves a query, in tests of an item

// What a cluster is to its section. A build that is not in segments has only the first.
const uint FOLLOWS = 0u, LEADS = 1u, IS_WHOLE = 2u;

struct Cluster {
    gpm_impl_box box;
    uint link; // GP_BVH_NONE if there is no cluster
    uint slot;
    uint items; // in a leaf that may take more; otherwise 0
    uint role;
    Plan plan;
};

#define NO_CLUSTER Cluster(gpm_impl_EMPTY, GP_BVH_NONE, 0u, 0u, FOLLOWS, LEAF_PLAN)

shared vec4 box_starts[TILE];
shared vec2 box_ends[TILE];
shared uvec2 names[TILE]; // each cluster's link and slot
shared uvec4 plans[TILE];
shared uint picks[TILE]; // the place of the neighbour that each cluster picked

// An invocation holds the clusters at one place of the tile, or at a few neighbouring ones.
const uint HELD = TILE / THREADS;
Cluster held[HELD];

// The number of trips is a constant, so no loop remains.
#define EACH_HELD(k, place) for (uint k = 0u, place = GP_THREAD * HELD; k < HELD; k++, place++)

uvec4 packed_plan(Cluster own) {
    return uvec4(floatBitsToUint(own.plan.costs), own.plan.leaves | own.items << 8u | own.role << 16u);
}

Cluster cluster_of(gpm_impl_box box, uvec2 name, uvec4 plan) {
    return Cluster(box, name.x, name.y, plan.w >> 8u & 0xFFu, IN_SEGMENTS != 0 ? plan.w >> 16u : FOLLOWS,
                   Plan(uintBitsToFloat(plan.xyz), plan.w & 0xFFu));
}

uint role_at(uint place) {
    return plans[place % TILE].w >> 16u;
}

gpm_impl_box box_at(uint place) {
    vec4 start = box_starts[place];
    return gpm_impl_box(start.xyz, vec3(start.w, box_ends[place]));
}

Cluster cluster_at(uint place) {
    return cluster_of(box_at(place), names[place], plans[place]);
}

// What the whole work group knows of its tile.
struct Tile {
    uint count;
    bool last;        // it is the only one of its level
    bool is_one_section; // or lies within one
    bool joins_sections; // each section in it is one cluster
};

// A cluster that leads its section is now the section's root, unless the section may go on in the next tile.
// With the plan of a leaf, it becomes a node of its own.
void finish_sections(Tile tile) {
    EACH_HELD(k, place) {
        if (held[k].role == LEADS && (place + 1u < tile.count || tile.last)) {
            held[k] = Cluster(held[k].box, held[k].link, held[k].slot, 0u, IS_WHOLE, LEAF_PLAN);
            plans[place] = packed_plan(held[k]);
            order(held[k].slot) = held[k].link;
        }
    }
    GP_BARRIER();
}

void put_cluster(uint place, Cluster own) {
    box_starts[place] = vec4(own.box.low, own.box.high.x);
    box_ends[place] = own.box.high.yz;
    names[place] = uvec2(own.link, own.slot);
    plans[place] = packed_plan(own);
}

// Compacts the clusters in order, and gives each invocation those at its places.
void line_up(inout Tile tile) {
    uint counts = 0u; // of the clusters and, in the high half, of those that follow another
    EACH_HELD(k, place) {
        uint follows = IN_SEGMENTS != 0 && held[k].role == FOLLOWS && place > 0u ? 0x10000u : 0u;
        counts += held[k].link != GP_BVH_NONE ? follows + 1u : 0u;
    }
    uint totals;
    uint next = gp_group_scan(counts, totals) & 0xFFFFu;
    EACH_HELD(k, place) {
        if (held[k].link != GP_BVH_NONE) {
            put_cluster(next++, held[k]);
        }
    }
    GP_BARRIER();
    tile.count = totals & 0xFFFFu;
    tile.is_one_section = IN_SEGMENTS == 0 || totals >> 16u == tile.count - 1u;
    EACH_HELD(k, place) {
        held[k] = place < tile.count ? cluster_at(place) : NO_CLUSTER;
    }
    if (IN_SEGMENTS != 0 && totals == tile.count && !tile.joins_sections) {
        tile.joins_sections = true;
        finish_sections(tile);
    }
}

// The cost of merging with `other`: the joint area, over 5 bits that say where `other` is. Both clusters
// give a pair the same cost, and no cycle of pairs ties, so the cheapest pair is picked from both sides.
uint cost_of(gpm_impl_box own, uint place, uint other, uint apart, bool before, uint area_mask) {
    gpm_impl_box both = gpm_impl_join(own, box_at(other));
    precise vec3 size = clamp(both.high - both.low, 0.0, 1e19);
    precise float area = fma(size.x, size.y + size.z, size.y * size.z);
    uint odd = (before ? other : place) & 1u;
    return (floatBitsToUint(area) & area_mask) | (apart - 1u) << 2u | odd << 1u | (before ? 0u : 1u);
}

// How many neighbours on each side the cluster may merge with: those of its section, or else the whole
// sections.
uvec2 reach_of(Cluster own, uint place, Tile tile) {
    uvec2 reach = uvec2(place, tile.count - 1u - place);
    if (tile.is_one_section) {
        return reach;
    }
    if (tile.joins_sections) {
        uvec2 ends = uvec2(role_at(0u) != IS_WHOLE, role_at(tile.count - 1u) != IS_WHOLE);
        return own.role == IS_WHOLE ? reach - ends : uvec2(0u);
    }
    for (uint apart = 0u; apart < REACH; apart++) {
        reach.x = role_at(place - apart) != FOLLOWS ? min(reach.x, apart) : reach.x;
        reach.y = role_at(place + apart + 1u) != FOLLOWS ? min(reach.y, apart) : reach.y;
    }
    return reach;
}

// Returns the place of the cheapest neighbour within REACH, or GP_NONE if it may merge with none.
uint pick(gpm_impl_box own, uint place, uvec2 reach, uint turn) {
    uint area_mask = 0x7FFFFFFFu & ~0u << min(16u + max(turn, PATIENCE) - PATIENCE, 31u);
    uint least = GP_NONE;
    for (uint apart = 1u; apart <= GP_ROLLED(REACH); apart++) {
        uint before = cost_of(own, place, (place - apart) % TILE, apart, true, area_mask);
        uint after = cost_of(own, place, (place + apart) % TILE, apart, false, area_mask);
        least = min(least, apart <= reach.x ? before : GP_NONE);
        least = min(least, apart <= reach.y ? after : GP_NONE);
    }
    uint apart = (least >> 2u & 7u) + 1u;
    uint other = (least & 1u) != 0u ? place + apart : place - apart;
    return least != GP_NONE ? other : GP_NONE;
}

// Whether two leaves are better as one. One of them must be a single item, to go in front of the other.
bool is_one_leaf(Cluster first, Cluster second, gpm_impl_box both) {
    vec2 items = vec2(first.items, second.items);
    precise float apart = area_of(first.box) * items.x + area_of(second.box) * items.y;
    precise float together = area_of(both) * (items.x + items.y - LEAF_GAIN);
    return min(first.items, second.items) == 1u && first.items + second.items <= LEAF_ITEMS &&
           together <= apart && item_kind != GP_BVH_INSTANCES;
}

Cluster make_leaf(Cluster first, Cluster second, gpm_impl_box both) {
    uvec2 links = first.items == 1u ? uvec2(first.link, second.link) : uvec2(second.link, first.link);
    tree_word(GP_BVH_ITEM_ROW(item_kind, GP_BVH_INDEX_OF(links.x)), 3u) = links.y;
    out_forks_set_pair(second.slot, uvec2(GP_BVH_NONE));
    return Cluster(both, links.x, first.slot, first.items + second.items, first.role, LEAF_PLAN);
}

void set_up_word(Cluster own, uint up) {
    if (own.link < GP_BVH_LEAF) {
        out_ups(own.link) = own.role == IS_WHOLE ? up | GP_BVH_TOP : up;
    }
}

void write_branch(uint branch, Cluster own) {
    if (HAS_out_branches != 0) {
        out_branches_set_quad(2u * branch, uvec4(floatBitsToUint(own.box.low), own.link));
        out_branches_set_quad(2u * branch + 1u, uvec4(floatBitsToUint(own.box.high), 0u));
    }
}

Cluster make_fork(Cluster first, Cluster second, gpm_impl_box both) {
    uvec2 first_shares, second_shares;
    Plan plan = plan_fork(both, first.plan, second.plan, first_shares, second_shares);
    out_forks_set_pair(second.slot, uvec2(first.link, second.link));
    set_up_word(first, UP_WORD(2u * second.slot, first_shares));
    set_up_word(second, UP_WORD(2u * second.slot + 1u, second_shares));
    write_branch(2u * second.slot, first);
    write_branch(2u * second.slot + 1u, second);
    return Cluster(both, second.slot, first.slot, 0u, first.role, plan);
}

// Merges the cluster with the one that it picked, if that one picked it too. The earlier one remains.
void merge_pair(inout Cluster own, uint place, uint other) {
    if (other == GP_NONE || picks[other] != place) {
        return;
    }
    if (other < place) {
        own.link = GP_BVH_NONE;
        return;
    }
    Cluster second = cluster_at(other);
    gpm_impl_box both = gpm_impl_join(own.box, second.box);
    if (is_one_leaf(own, second, both)) {
        own = make_leaf(own, second, both);
    } else {
        own = make_fork(own, second, both);
    }
}

void merge_pairs(Tile tile, uint turn) {
    // Meshes about one origin nest, and would merge one pair a round. So sections compare only exponents.
    turn = tile.joins_sections ? max(turn, PATIENCE + 7u) : turn;
    uint others[HELD];
    EACH_HELD(k, place) {
        others[k] =
            place < tile.count ? pick(held[k].box, place, reach_of(held[k], place, tile), turn) : GP_NONE;
        picks[place] = others[k];
    }
    GP_BARRIER();
    EACH_HELD(k, place) {
        merge_pair(held[k], place, others[k]);
    }
}

// Level 0 reads its clusters in the curve's order, which gives them their slots.
Cluster read_cluster(uint place, uint count) {
    if (place >= count) {
        return NO_CLUSTER;
    }
    uint at = own_level == 0u ? 2u * order(place) : 3u * place;
    vec4 start = uintBitsToFloat(clusters_quad(at));
    uvec4 end = clusters_quad(at + 1u);
    gpm_impl_box box = gpm_impl_box(start.xyz, vec3(start.w, uintBitsToFloat(end.xy)));
    if (own_level == 0u) {
        return Cluster(box, end.z, place, end.w, starts_section(place) ? LEADS : FOLLOWS, LEAF_PLAN);
    }
    return cluster_of(box, end.zw, clusters_quad(at + 2u));
}

void write_cluster(uint place, Cluster own) {
    uvec3 high = floatBitsToUint(own.box.high);
    out_clusters_set_quad(3u * place, uvec4(floatBitsToUint(own.box.low), high.x));
    out_clusters_set_quad(3u * place + 1u, uvec4(high.yz, own.link, own.slot));
    out_clusters_set_quad(3u * place + 2u, packed_plan(own));
}

// If the root is a fork, link.comp gives it its row.
void write_header(Cluster root) {
    set_up_word(root, GP_NONE);
    tree_header(GP_BVH_HEADER_ROOT) = root.link;
    tree_header(GP_BVH_HEADER_NODE_COUNT) = 0u;
    // The tag is written again, in case a sparse buffer lost its memory.
    tree_header(GP_BVH_HEADER_TAG) = uint(GP_TAG_OF(GPUPRIM_MODULE_BVH));
    tree_header(GP_BVH_HEADER_KIND) = item_kind;
    tree_header(GP_BVH_HEADER_COUNT) = item_count();
    tree_header(GP_BVH_HEADER_NODES) = node_row;
    tree_header(GP_BVH_HEADER_SEGMENTS) = segment_count;
    tree_header(GP_BVH_HEADER_SHIFT) = item_shift;
}

void main() {
    // Under a GPU count, the levels that the real count does not need have no clusters.
    uint places = first_count();
    for (uint level = 0u; level < own_level; level++) {
        places = places > TILE ? gp_ceil_div(places, TILE) * GP_BVH_KEPT : 0u;
    }
    if (gp_group() * TILE >= max(places, own_level == 0u ? 1u : 0u)) {
        return;
    }
    Tile tile = Tile(0u, places <= TILE, true, false);
    EACH_HELD(k, place) {
        held[k] = read_cluster(gp_group() * TILE + place, places);
    }
    line_up(tile);
    for (uint turn = 0u; tile.count > (tile.last ? 1u : GP_BVH_KEPT); turn++) {
        merge_pairs(tile, turn);
        line_up(tile);
    }
    if (tile.last && GP_THREAD == 0u && (IN_SEGMENTS == 0 || gp_zeroed(refused) == 0u)) {
        write_header(held[0]);
    }
    EACH_HELD(k, place) {
        if (!tile.last && place < GP_BVH_KEPT) {
            write_cluster(gp_group() * GP_BVH_KEPT + place, held[k]);
        }
    }
}

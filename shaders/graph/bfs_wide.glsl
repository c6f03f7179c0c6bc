// A wide level, which all work groups share. Each group takes some of the ordinary vertices and a slice of
// every hub. It lays their lists of edges end to end, and its invocations take equal shares of those.
#include "graph/bfs_level.glsl"

// A round scans many times, and rolled loops would use up llvmpipe's iterations: see lib/opaque.glsl.
#define GP_SCAN_UNROLLED
#include "lib/group/scan.glsl"

// `room` holds a list for each invocation, and then the vertices that a step finds.
#define list_start(list) room[list] // the number of edges in the lists before it
#define list_shift(list) room[THREADS + (list)] // turns a place among the lists into an edge
#define list_vertex(list) room[2u * THREADS + (list)]
#define found_vertex(i) room[3u * THREADS + (i)]

// A step follows this many edges, so what it finds always fits.
#define STEP_EDGES (2u * uint(GROUP_EDGES) - 3u * THREADS)

// The queue is dealt out in runs of this many vertices. Long lists tend to lie together in it, so a group
// that took one long run could get most of the edges.
#define DEALT_RUN 8u

shared uint flush_place;

struct List {
    uint vertex, begin, end;
};

// The group has `dealt` lists for ordinary vertices, and then one for each hub. Any may be empty.
List take_list(Frontier frontier, uint number, uint dealt) {
    uint place = (number / DEALT_RUN * gp_group_count() + gp_group()) * DEALT_RUN + number % DEALT_RUN;
    bool is_slice = number >= dealt;
    if (is_slice ? number - dealt >= frontier.hub_count : place >= frontier.count) {
        return List(0u, 0u, 0u);
    }
    uint vertex = queue(is_slice ? hub_place(frontier.first_hub + number - dealt) : frontier.first + place);
    List list = List(vertex, offsets(vertex), offsets(vertex + 1u));
    if (is_slice) {
        uint slice = gp_ceil_div(list.end - list.begin, gp_group_count());
        list.begin = min(list.begin + gp_group() * slice, list.end);
        list.end = min(list.begin + slice, list.end);
    }
    return list;
}

// Lays out a list from each invocation, and gives the number of edges in all.
uint lay_out(List list) {
    uint total;
    uint start = gp_group_scan(list.end - list.begin, total);
    list_start(GP_THREAD) = start;
    list_shift(GP_THREAD) = list.begin - start;
    list_vertex(GP_THREAD) = list.vertex;
    GP_BARRIER();
    return total;
}

uint list_at(uint place) {
    uint list = 0u;
    for (uint jump = THREADS / 2u; jump > 0u; jump /= 2u) {
        list += list_start(list + jump) <= place ? jump : 0u;
    }
    return list;
}

void add_to_wide_level(uint vertex, uint degree) {
    if (is_hub(degree)) {
        enqueue_hub(vertex);
    } else {
        uint place = atomicAdd(found_vertices[step_number % 3u], 1u);
        found_vertex(place) = vertex;
    }
}

// Follows one of the lists' edges. Gives the degree of the vertex that it finds, or 0.
//
// Atomics on one word queue up, and many edges may lead to one vertex. So a plain read of the depth comes
// first. A stale depth is only ever GP_NONE, which costs just the atomic.
uint follow_edge(uint place) {
    uint list = list_at(place);
    uint target = edges(place + list_shift(list));
    if (!names_vertex(target)) {
        return 0u;
    }
    uint old_depth = depths(target);
    if (old_depth == GP_NONE) {
        old_depth = atomicMin(depths(target), next.depth);
    }
    offer_parent(target, old_depth, list_vertex(list));
    if (old_depth != GP_NONE) {
        return 0u;
    }
    uint degree = offsets(target + 1u) - offsets(target);
    add_to_wide_level(target, degree);
    return degree;
}

void follow_step(uint begin, uint end) {
    uint degree_sum = 0u;
    for (uint place = begin + GP_THREAD; place < end; place += THREADS) {
        degree_sum += follow_edge(place);
    }
    if (degree_sum > 0u) {
        atomicAdd(found_edges[step_number % 3u], degree_sum);
    }
}

// Moves what a step found to the device's queue, with one atomic for all of it.
void flush(uvec2 found) {
    if (GP_THREAD == 0u && found != uvec2(0u)) {
        atomicAdd(FRONTIER(own_turn + 1u, EDGE_COUNT), found.y);
        flush_place = next.first + atomicAdd(FRONTIER(own_turn + 1u, COUNT), found.x);
    }
    GP_BARRIER();
    for (uint i = GP_THREAD; i < found.x; i += THREADS) {
        queue(flush_place + i) = found_vertex(i);
    }
    GP_BARRIER();
}

void run_wide_level(Frontier frontier) {
    uint dealt = gp_ceil_div(frontier.count, gp_group_count() * DEALT_RUN) * DEALT_RUN;
    for (uint first = 0u; first < dealt + frontier.hub_count; first += THREADS) {
        uint total = lay_out(take_list(frontier, first + GP_THREAD, dealt));
        for (uint begin = 0u; begin < total; begin += STEP_EDGES) {
            follow_step(begin, min(begin + STEP_EDGES, total));
            flush(finish_step());
        }
    }
}

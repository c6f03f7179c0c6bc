// Starts the sets. A work group takes a run of vertices, and joins the sampled edges among them in shared
// memory. In a mesh or a map, those are most of the edges. It also checks the offsets.
#include "graph/components_samples.glsl"

@out out_parents, labels
@param zeroed bad_offsets

// A tile is too small for very deep trees, so its nodes need no scrambled order.
shared uint near_parents[TILE];
#define parents(vertex) near_parents[(vertex) % TILE]
#define yields_to(a, b) ((a) > (b))
#include "graph/forest.glsl"

#define ROWS (TILE / THREADS)

uint vertex_of_row(uint row) {
    return gp_group() * TILE + row * THREADS + GP_THREAD;
}

// A sample that is not near becomes the vertex itself. Returns whether the offsets are sound.
bool read_near_samples(out uvec2 samples[ROWS]) {
    bool sound = true;
    for (uint row = 0u; row < ROWS; row++) {
        uint vertex = vertex_of_row(row);
        uvec2 list = list_of(vertex), both = samples_of(vertex, list);
        samples[row] = uvec2(are_near(vertex, both.x) ? both.x : vertex,
                             are_near(vertex, both.y) ? both.y : vertex);
        sound = sound && (is_sound(list) || vertex >= gp_count());
    }
    return sound;
}

// A vertex needs no atomic to become the child of its first sample.
void start_sets(inout uvec2 samples[ROWS]) {
    for (uint row = 0u; row < ROWS; row++) {
        uint vertex = vertex_of_row(row);
        bool is_child = yields_to(vertex, samples[row].x);
        parents(vertex) = is_child ? samples[row].x : vertex;
        samples[row].x = is_child ? vertex : samples[row].x;
    }
    GP_BARRIER();
}

void join_samples(uvec2 samples[ROWS]) {
    for (uint i = 0u; i < 2u * ROWS; i++) {
        uint vertex = vertex_of_row(i / 2u), target = samples[i / 2u][i % 2u];
        if (target != vertex) {
            join_sets(find_root(vertex), target);
        }
    }
    GP_BARRIER();
}

// Only the roots take part in later joins, so their order may differ from the one here.
void write_sets() {
    for (uint row = 0u; row < ROWS; row++) {
        uint vertex = vertex_of_row(row);
        if (vertex < gp_count()) {
            out_parents(vertex) = find_root(vertex);
            labels(vertex) = GP_NONE;
        }
    }
}

void main() {
    uvec2 samples[ROWS];
    if (!read_near_samples(samples)) {
        gp_send(gp_zeroed(bad_offsets), 1u);
        gp_raise(GP_FAULT_INDEX_RANGE);
    }
    start_sets(samples);
    join_samples(samples);
    write_sets();
}

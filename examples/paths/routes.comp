// Each invocation walks from a cell to its exit, by the parents, and marks the sides that it crosses.

layout(local_size_x = 64) in;

layout(std430, binding = 0) readonly buffer Parents { uint parents[]; };
layout(std430, binding = 1) buffer Routes { uint routes[]; }; // door bits; bit 4 marks a start

GPUPRIM_PARAMS { uint columns, rows; } params;

const uint NONE = 0xFFFFFFFFu;

// A sunflower's spiral spreads any number of starts evenly.
uint start_cell(uint route) {
    float angle = 2.39996 * float(route);
    float radius = 0.36 * sqrt((float(route) + 0.5) / float(gpuprim_item_count()));
    uvec2 cell = uvec2((0.5 + radius * vec2(cos(angle), sin(angle))) *
                       vec2(float(params.columns), float(params.rows)));
    return cell.y * params.columns + cell.x;
}

uint side_towards(uint from, uint to) {
    return to == from + 1u ? 1u : to > from ? 2u : to + 1u == from ? 4u : 8u;
}

void main() {
    if (gpuprim_item() >= gpuprim_item_count()) {
        return;
    }
    uint cell = start_cell(gpuprim_item());
    atomicOr(routes[cell], 16u);
    for (uint next = parents[cell]; next != NONE; cell = next, next = parents[cell]) {
        atomicOr(routes[cell], side_towards(cell, next));
        atomicOr(routes[next], side_towards(next, cell));
    }
}

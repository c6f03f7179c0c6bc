// Checks the offsets, which components_join.comp then trusts.

void main() {
    uint vertex = gp_item();
    if (vertex < gp_count()) {
        uint end = offsets(vertex + 1u);
        if (offsets(vertex) > end || end > gp_count_at(MAX_EDGES, EDGE_LATCH)) {
            gp_send(gp_zeroed(BROKEN_AT), 1u);
            gp_raise(GP_FAULT_INDEX_RANGE);
        }
    }
}

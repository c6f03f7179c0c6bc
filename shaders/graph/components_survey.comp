// Checks the offsets, which components_join.comp then trusts.

@in offsets
@param zeroed bad_offsets
@param count edge_count

void main() {
    uint vertex = gp_item();
    if (vertex < gp_count()) {
        uint end = offsets(vertex + 1u);
        if (offsets(vertex) > end || end > edge_count()) {
            gp_send(gp_zeroed(bad_offsets), 1u);
            gp_raise(GP_FAULT_INDEX_RANGE);
        }
    }
}

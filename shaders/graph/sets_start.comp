// Each node is a set of its own, with no label.

@out parents, labels

void main() {
    uint node = gp_item();
    if (node < gp_count()) {
        parents(node) = node;
        labels(node) = GP_NONE;
    }
}

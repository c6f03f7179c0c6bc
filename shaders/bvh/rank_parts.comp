// Gives each cluster the rank of its part, to sort by: see find_parts.comp.

@in parts, ranks
@out out_keys

void main() {
    if (gp_item() < gp_count()) {
        out_keys(gp_item()) = ranks(parts(gp_item()));
    }
}

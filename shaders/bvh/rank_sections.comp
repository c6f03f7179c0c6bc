// Gives each cluster the rank of its section, to sort by: see find_sections.comp.

@in sections, ranks
@out out_keys

void main() {
    if (gp_item() < gp_count()) {
        out_keys(gp_item()) = ranks(sections(gp_item()));
    }
}

// Copies a mesh's buffer into a BVH of instances, and records its first row in the table of meshes.

@in wide mesh
@out wide tree
@param uint mesh_index, table_row, first_row // the table and the copy start at these rows of `tree`

void main() {
    if (gp_item() < gp_count()) {
        tree_set_quad(first_row + gp_item(), mesh_quad(gp_item()));
    }
    if (gp_item() == 0u) {
        tree_word(table_row, mesh_index) = first_row;
        gp_sign_receipt();
    }
}

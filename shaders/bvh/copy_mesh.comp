// Copies a mesh's buffer into a BVH of instances, and enters it in the table.

void main() {
    if (gp_item() < gp_count()) {
        tree_set_quad(BASE + gp_item(), mesh_quad(gp_item()));
    }
    if (gp_item() == 0u) {
        tree_word(MESH_TABLE_ROW, MESH) = BASE;
        gp_sign_receipt();
    }
}

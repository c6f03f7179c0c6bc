// Declares a structure's buffer, as rows of four words. The library's kernels get gp_stored_quad from
// lib/stored_quad.glsl. A host's shader lacks that file, and gets plain vectors.
#ifndef gp_stored_quad
#define gp_stored_quad uvec4
#define gp_from_stored(quad) (quad)
#endif

layout(std430, binding = gpm_BINDING) restrict GP_READONLY buffer gpm_impl_block {
    gp_stored_quad gpm_impl_rows[];
};

#define gpm_impl_row(row) gp_from_stored(gpm_impl_rows[row])
#define gpm_impl_header(word) gpm_impl_row((word) / 4)[(word) % 4]
#define gpm_impl_header3(word) gpm_impl_row((word) / 4).xyz

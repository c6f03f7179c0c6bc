// Reads a structure's buffer, which its module declares as `gpm_impl_stored_row gpm_impl_rows[]`.
// Only the library's own kernels have lib/stored_quad.glsl.

#ifdef gp_stored_quad
#define gpm_impl_stored_row gp_stored_quad
#define gpm_impl_row(row) gp_from_stored(gpm_impl_rows[row])
#else
#define gpm_impl_stored_row uvec4
#define gpm_impl_row(row) gpm_impl_rows[row]
#endif

#define gpm_impl_header(word) gpm_impl_row((word) / 4)[(word) % 4]
#define gpm_impl_header3(word) gpm_impl_row((word) / 4).xyz

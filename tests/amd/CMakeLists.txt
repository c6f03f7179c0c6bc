# For scripts/drivers/amd.
add_executable(amd_compile compile.c)
target_link_libraries(amd_compile PRIVATE gpuprim_headless gpuprim_glad_host gpuprim)

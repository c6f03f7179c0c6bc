demo_add_library(cloud_parts clusters.c normals.c points.c search.c splats.c voxels.c)
demo_add(cloud main.c LIBRARY cloud_parts)
demo_add_test(cloud LIBRARY cloud_parts)

set(small --frames 2 --width 160 --height 100)
set(tetrahedron ${PROJECT_SOURCE_DIR}/tests/examples/files/tetrahedron.ply)
demo_add_run(NAME cloud CASE generated ARGS ${small} --count 5000 --rebuild
    EXPECT "renderer: .*cloud.normals.*wrote cloud.png.*5000 points, [1-9][0-9]+ in view.*cloud.cull")
demo_add_run(NAME cloud CASE fewer_points_than_k ARGS ${small} ${tetrahedron} --grid --out few.png
    EXPECT "4 points, [1-4] in view")
demo_add_run(NAME cloud CASE voxels_and_clusters ARGS ${small} ${tetrahedron} --voxel 1.4
    --clusters 1.5 --rebuild --out groups.png
    EXPECT "4 points in 3 voxels, [1-3] in view.2 clusters, the largest of 2 voxels")
demo_add_run(NAME cloud CASE zero_voxel ARGS --voxel 0 FAILS EXPECT "--voxel takes a number from")
demo_add_run(NAME cloud CASE negative_radius ARGS --clusters -1 FAILS
    EXPECT "--clusters takes a number from")
demo_add_run(NAME cloud CASE voxels_too_far ARGS ${tetrahedron} --voxel 1e-9 FAILS
    EXPECT "too small for this cloud: a point lies 1.5 from the origin along x")
demo_add_run(NAME cloud CASE voxels_too_many ARGS ${tetrahedron} --voxel 1e-7 FAILS
    EXPECT "too small for this cloud: it spans .* need 73 bits of 64")
demo_add_run(NAME cloud CASE bad_axis ARGS --up w FAILS EXPECT "--up takes x, y or z")
demo_add_run(NAME cloud CASE missing_file ARGS absent.ply FAILS EXPECT "absent.ply: No such file")
demo_add_run(NAME cloud CASE folder ARGS . FAILS EXPECT "it is no file")

# Runs the demo on the tetrahedron with one thing wrong.
function(add_broken_file_run case pattern replacement message)
    file(READ ${tetrahedron} text)
    string(REGEX REPLACE "${pattern}" "${replacement}" text "${text}")
    file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${case}.ply "${text}")
    demo_add_run(NAME cloud CASE ${case} ARGS ${case}.ply FAILS EXPECT "${case}.ply.*${message}")
endfunction()

add_broken_file_run(empty ".+" "" "it is empty")
add_broken_file_run(not_a_model ".+" "Dear reader," "magic number")
add_broken_file_run(bad_format "ascii" "text" "line 2 is not one of PLY's three formats")
add_broken_file_run(cut_header "property float y.*" "" "middle of its header")
add_broken_file_run(cut_body "0 1.25 0.*" "" "after 2 of its 4 vertex rows")
add_broken_file_run(short_row "1.5 0 0" "1.5" "line 15 has fewer numbers")
add_broken_file_run(bad_index "3 1 2 3" "3 1 2 9" "names vertex 9, and there are 4")
add_broken_file_run(no_finite_point "\n[0-9.]+ ([-0-9.]+ [-0-9.]+ [0-9]+ )" "\nnan \\1" "no finite")

demo_add_library(cloud_parts clusters.c normals.c points.c search.c splats.c voxels.c)
demo_add(cloud main.c LIBRARY cloud_parts)
demo_add_test(cloud LIBRARIES cloud_parts MAY_SKIP groups_the_lidar_scan)
# OpenGL ES has no doubles, so divide.glsl takes another route there, which needs its own test.
if(GPUPRIM_BUILD_TESTS)
    add_test(NAME cloud.es_voxels COMMAND test_cloud averages_each_voxel)
    set_tests_properties(cloud.es_voxels PROPERTIES ENVIRONMENT GPUPRIM_TEST_ES=1)
endif()

set(small --frames 2 --width 160 --height 100)
set(tetrahedron ${PROJECT_SOURCE_DIR}/tests/examples/files/tetrahedron.ply)
demo_add_run(NAME cloud CASE generated ARGS ${small} --count 5000 --rebuild PICTURE knot_cloud
    EXPECT "renderer: .*cloud.normals.*wrote cloud.png.*5000 points, [1-9][0-9]+ in view.*cloud.cull")
demo_add_run(NAME cloud CASE fewer_points_than_k ARGS ${small} ${tetrahedron} --grid --out few.png
    PICTURE coloured_corners EXPECT "4 points, [1-4] in view")
demo_add_run(NAME cloud CASE voxels_and_clusters ARGS ${small} ${tetrahedron} --voxel 1.4
    --clusters 1.5 --rebuild --out groups.png PICTURE one_cluster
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
demo_add_run(NAME cloud CASE folder ARGS . FAILS EXPECT "Is a directory")

# Runs the demo on a file with this text, which it must refuse. test_point_files has more causes.
function(add_bad_file_run case extension text message)
    file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${case}.${extension} "${text}")
    demo_add_run(NAME cloud CASE ${case} ARGS ${CMAKE_CURRENT_BINARY_DIR}/${case}.${extension} FAILS
        EXPECT "${case}.${extension}.*${message}")
endfunction()

add_bad_file_run(empty ply "" "it is empty")
add_bad_file_run(not_a_model doc "Dear reader,"
    "its format is unknown. Points can be PLY, PCD or text columns.*OBJ")
add_bad_file_run(cut_mesh gltf "{\"asset\": " "damaged, cut short")
add_bad_file_run(no_rows csv "P1,1,2,3\n" "no line names the columns x, y and z")
add_bad_file_run(no_finite_point xyz "nan 0 0\n1e300 0 0\n" "no finite")
add_bad_file_run(quantized gltf "{\"extensionsRequired\": [\"KHR_mesh_quantization\"]}"
    "requires the glTF extension KHR_mesh_quantization")
add_bad_file_run(typographic_minus obj "v 1 2 3\nv −4 5 6\nv 7 8 9\nv 1 1 1\nf 1 2 3\n"
    "line 2 has .* its minus is a typographic one")
add_bad_file_run(no_break_space obj "v 1 2 3\nv 4 5 6\n" "line 1 has a no-break space")
add_bad_file_run(far_mesh off "OFF\n3 1 0\n5049158.3 0 0\n5049158.4 1 0\n5049159 0 1\n3 0 1 2\n"
    "5.05e.06 from the origin.*save it as OBJ or PLY")

file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/survey.csv
    "x,y,z\n317785.21,5049158.31,40\n317785.29,5049158.39,40\n317785.29,5049158.41,40\n")
demo_add_run(NAME cloud CASE survey_voxels ARGS ${small} --voxel=0.1 --out survey.png
    -- ${CMAKE_CURRENT_BINARY_DIR}/survey.csv PICTURE survey_voxels EXPECT "3 points in 2 voxels")

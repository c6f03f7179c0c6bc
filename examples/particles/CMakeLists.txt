demo_add_library(particles_parts sand.c scene.c stirrer.c)
demo_add(particles main.c picture.c LIBRARY particles_parts)
demo_add_test(particles LIBRARIES particles_parts)

set(small --count 500 --width 160 --height 100)
demo_add_run(NAME particles CASE pours ARGS ${small} --frames 3 --steps 100 PICTURE pouring_sand
    EXPECT "wrote particles.png.*after 300 steps: [1-9][0-9]+ emitted.*[1-9][0-9]* touch.*sand.forces")
demo_add_run(NAME particles CASE benchmark_with_mesh ARGS ${small} --benchmark --out mesh.png
    --mesh ${PROJECT_SOURCE_DIR}/tests/examples/files/tetrahedron.ply PICTURE heap_of_sand
    EXPECT "a step takes [0-9.]+ ms.*[1-9][0-9]+ touch")
demo_add_run(NAME particles CASE stirs ARGS ${small} --stir --frames 2 --steps 100 --out stir.png
    PICTURE pouring_sand EXPECT "after 200 steps: [1-9][0-9]+ emitted.*sand.bend")
demo_add_run(NAME particles CASE es ARGS ${small} --es --frames 2 --steps 100 --out es.png
    PICTURE pouring_sand EXPECT "OpenGL ES 3.*wrote es.png.*after 200 steps: [1-9][0-9]+ emitted")
demo_add_run(NAME particles CASE too_few ARGS --count 10 FAILS EXPECT "--count takes .* from 500")

file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/points.obj "v 0 0 0\nv 1 0 0\nv 0 1 0\n")
demo_add_run(NAME particles CASE mesh_without_faces ARGS --mesh ${CMAKE_CURRENT_BINARY_DIR}/points.obj
    FAILS EXPECT "points.obj has no faces")

file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/hollow.stl "solid a\nfacet normal 0 0 1\nouter loop\n"
    "vertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\nsolid b\nendsolid\n")
demo_add_run(NAME particles CASE empty_part ARGS ${small} --mesh ${CMAKE_CURRENT_BINARY_DIR}/hollow.stl
    --frames 1 --out hollow.png PICTURE triangle_in_dish EXPECT "wrote hollow.png")

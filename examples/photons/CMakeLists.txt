demo_add_library(photon_mapper areas.c glass.c instances.c lamps.c motion.c renderer.c scene.c
    scene_load.c viewpoint.c)
demo_add(photons main.c LIBRARY photon_mapper)

demo_add_test(photons LIBRARIES photon_mapper MAY_SKIP a_file_keeps_its_lights_or_gets_a_room)
demo_add_test(photon_instances LIBRARIES photon_mapper)
demo_add_test(glass LIBRARIES photon_mapper)
set(small --width 64 --height 64 --photons 2000)
demo_add_run(NAME photons CASE room ARGS ${small} --frames 2 PICTURE cornell_box
    EXPECT "[1-9][0-9]+ photons stored")
demo_add_run(NAME photons CASE missing ARGS --scene absent.obj EXPECT "absent.obj" FAILS)

set(model --scene ${PROJECT_SOURCE_DIR}/tests/examples/files/tetrahedron.ply)
demo_add_run(NAME photons CASE sun ARGS ${model} --eye 3,2,-4 --out sun.png
    ${small} --frames 1 PICTURE sunlit_model
    EXPECT "--eye 3,2,-4 --look .* --sun .*\n4 triangles")
demo_add_run(NAME photons CASE short_vector ARGS --eye 1,2 FAILS EXPECT "--eye takes three finite")
demo_add_run(NAME photons CASE nan_vector ARGS --look nan,0,0 FAILS EXPECT "--look takes three")
demo_add_run(NAME photons CASE zero_sun ARGS --sun 0,0,0 FAILS EXPECT "--sun .* cannot be 0,0,0")
demo_add_run(NAME photons CASE no_direction ARGS --eye 1,2,3 --look 1,2,3 FAILS EXPECT "same point")
demo_add_run(NAME photons CASE far_eye ARGS --eye 1e30,0,0 FAILS EXPECT "--eye is too far")
demo_add_run(NAME photons CASE animate ARGS ${model} --animate --out animate.png
    ${small} --frames 2 --samples 1 PICTURE animated_box
    EXPECT "14 instances.*[1-9][0-9]+ photons stored.*pose")

# Runs the demo on two nodes with one triangle, which it must refuse as it would if they were flat.
function(add_bad_instances_run case first second message)
    file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${case}.gltf "{
        \"asset\": {\"version\": \"2.0\"}, \"scene\": 0, \"scenes\": [{\"nodes\": [0, 1]}],
        \"nodes\": [{\"mesh\": 0, ${first}}, {\"mesh\": 0, ${second}}],
        \"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}],
        \"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 3, \"type\": \"VEC3\"}],
        \"bufferViews\": [{\"buffer\": 0, \"byteLength\": 36}],
        \"buffers\": [{\"byteLength\": 36, \"uri\":
            \"data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA\"}]}")
    demo_add_run(NAME photons CASE ${case} ARGS --scene ${CMAKE_CURRENT_BINARY_DIR}/${case}.gltf
        FAILS EXPECT "${case}.gltf.*${message}")
endfunction()

add_bad_instances_run(far_instances [["translation": [5e6, 0, 0] ]] [["translation": [5e6, 2, 0] ]]
    "5e.06 from the origin")
add_bad_instances_run(infinite_instance [["scale": [1, 1, 1] ]] [["scale": [1e39, 1, 1] ]]
    "not a finite number")
add_bad_instances_run(vanished_instances [["scale": [0, 0, 0] ]] [["scale": [0, 0, 0] ]]
    "no triangle with any size")

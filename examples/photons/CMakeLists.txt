demo_add_library(photon_mapper areas.c glass.c instances.c lamps.c motion.c renderer.c scene.c
    scene_load.c viewpoint.c)
demo_add(photons main.c LIBRARY photon_mapper)

demo_add_test(photons LIBRARIES photon_mapper MAY_SKIP a_file_keeps_its_lights_or_gets_a_room)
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

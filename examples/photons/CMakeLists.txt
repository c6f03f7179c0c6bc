demo_add_library(photon_mapper renderer.c scene.c)
demo_add(photons main.c LIBRARY photon_mapper)

demo_add_test(photons LIBRARY photon_mapper)
demo_add_run(NAME photons CASE room ARGS --width 48 --height 32 --frames 2 --photons 2000
    EXPECT "[1-9][0-9]+ photons stored")
demo_add_run(NAME photons CASE missing ARGS --scene absent.obj EXPECT "absent.obj" FAILS)

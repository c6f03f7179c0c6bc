demo_add(paths main.c maze.c)

demo_add_run(NAME paths CASE draws ARGS --frames 2 --width 160 --height 100
    EXPECT "wrote paths.png.*3840 cells; the farthest is [1-9][0-9]+ steps.*bfs.round")
demo_add_run(NAME paths CASE help ARGS --help EXPECT "--exits N.*--headless")
demo_add_run(NAME paths CASE unknown_option ARGS --exist 3 FAILS EXPECT "unknown option --exist")
demo_add_run(NAME paths CASE bad_number ARGS --size=3 FAILS EXPECT "--size takes .* 4 to 4096")
demo_add_run(NAME paths CASE bad_output ARGS --out no/such/folder.png FAILS EXPECT "cannot write")

demo_add(paths main.c maze.c)

demo_add_run(NAME paths CASE draws ARGS --frames 2 --width 160 --height 100
    EXPECT "wrote paths.png.*3840 cells; the farthest is [1-9][0-9]+ steps.*bfs.round")
demo_add_run(NAME paths CASE help ARGS --help EXPECT "--exits N.*--headless")
demo_add_run(NAME paths CASE unknown_option ARGS --exist 3 FAILS EXPECT "unknown option --exist")
demo_add_run(NAME paths CASE abbreviation ARGS --exit 3 FAILS EXPECT "unknown option --exit")
demo_add_run(NAME paths CASE short_option ARGS -size 9 FAILS EXPECT "unknown option -size")
demo_add_run(NAME paths CASE no_value ARGS --seed 1 --size FAILS EXPECT "--size needs a value")
demo_add_run(NAME paths CASE flag_with_value ARGS --headless=1 FAILS EXPECT "takes no value")
demo_add_run(NAME paths CASE operand ARGS maze.txt FAILS EXPECT "unexpected argument .maze.txt")
demo_add_run(NAME paths CASE bad_number ARGS --size=3 FAILS EXPECT "--size takes .* 4 to 4096")
demo_add_run(NAME paths CASE bad_output ARGS --out no/such/folder.png FAILS EXPECT "cannot write")

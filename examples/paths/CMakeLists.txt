demo_add(paths main.c maze.c)

demo_add_run(NAME paths CASE draws ARGS --frames 2 --width 160 --height 100 PICTURE maze
    EXPECT "wrote paths.png.*3840 cells; the farthest is [1-9][0-9]+ steps.*bfs.round")
demo_add_run(NAME paths CASE help ARGS --help EXPECT "--exits=N.*default 4.*--headless")
demo_add_run(NAME paths CASE unknown_option ARGS --exist 3 FAILS EXPECT "--exist: unknown option")
demo_add_run(NAME paths CASE abbreviation ARGS --exit 3 FAILS EXPECT "--exit: unknown option")
demo_add_run(NAME paths CASE short_option ARGS -height 9 FAILS EXPECT "-height: unknown option")
demo_add_run(NAME paths CASE no_value ARGS --seed 1 --size FAILS EXPECT "--size: missing argument")
demo_add_run(NAME paths CASE flag_with_value ARGS --headless=1 FAILS
    EXPECT "--headless=1: option does not take an argument")
demo_add_run(NAME paths CASE operand ARGS maze.txt FAILS EXPECT "unexpected argument .maze.txt")
demo_add_run(NAME paths CASE bad_number ARGS --size=3 FAILS EXPECT "--size takes .* 4 to 4096")
demo_add_run(NAME paths CASE junk ARGS --size 9x FAILS EXPECT "--size takes a whole .*, not .9x")
demo_add_run(NAME paths CASE negative ARGS --seed -1 FAILS EXPECT "--seed takes .* from 0 to")
demo_add_run(NAME paths CASE empty_value ARGS --seed= FAILS EXPECT "--seed takes a whole number")
demo_add_run(NAME paths CASE bad_output ARGS --out no/such/folder.png FAILS EXPECT "cannot write")

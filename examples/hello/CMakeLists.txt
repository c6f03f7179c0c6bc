if(NOT TARGET gpuprim::headless)
    return()
endif()

add_executable(hello hello.c)
target_link_libraries(hello PRIVATE gpuprim::gpuprim gpuprim::headless)

demo_add_run(NAME hello CASE sorts EXPECT "^-1 0\\.25 2\\.5 9\n$")

# gpuprim_add_entry(NAME COMMAND...) A ctest entry that shows as skipped if its program exits with
# EXIT_SKIPPED. An entry has only one result, so it fails if some of its tests skip and others run:
# see MAY_SKIP in CMakeLists.txt.
function(gpuprim_add_entry name)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77
        FAIL_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
endfunction()

# gpuprim_add_entries(NAME PROGRAM [ARGS ARGUMENT...] [MAY_SKIP TEST...] [FORMS TEST...])
# The entry NAME.TEST for each test that can skip, and NAME.forms for those under FORMS. The entry
# NAME runs all the other tests.
function(gpuprim_add_entries name program)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "ARGS;MAY_SKIP;FORMS")
    set(left_out ${arg_MAY_SKIP} ${arg_FORMS})
    list(TRANSFORM left_out PREPEND "-")
    gpuprim_add_entry(${name} ${program} ${arg_ARGS} ${left_out})
    foreach(test IN LISTS arg_MAY_SKIP)
        gpuprim_add_entry(${name}.${test} ${program} ${arg_ARGS} ${test})
    endforeach()
    if(arg_FORMS)
        gpuprim_add_entry(${name}.forms ${program} ${arg_ARGS} ${arg_FORMS})
    endif()
endfunction()

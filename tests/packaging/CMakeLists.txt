# Each check builds the library anew, as a user would, so only the test preset `packaging` runs them.

function(add_packaging_test name check folder)
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${check}
        ${CMAKE_CURRENT_BINARY_DIR}/${folder} ${folder})
    set_tests_properties(${name} PROPERTIES LABELS packaging SKIP_RETURN_CODE 77
        ENVIRONMENT "CMAKE_GENERATOR=${CMAKE_GENERATOR}" ${ARGN})
endfunction()

foreach(linkage static shared)
    add_packaging_test(package.${linkage} package ${linkage} FIXTURES_SETUP ${linkage})
    foreach(check archive pkg_config symbols hosts)
        add_packaging_test(package.${linkage}.${check} ${check} ${linkage}
            FIXTURES_REQUIRED ${linkage})
    endforeach()
endforeach()
add_packaging_test(package.headers headers static FIXTURES_REQUIRED static)
add_packaging_test(package.cxx cxx static FIXTURES_REQUIRED static)
add_packaging_test(package.released_source released_source static FIXTURES_REQUIRED static)
foreach(check fetch_content subdirectory source_archive missing_glad mingw)
    add_packaging_test(package.${check} ${check} ${check})
endforeach()

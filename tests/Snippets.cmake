# Compiles each C block of the manual as a file of its own. Errors name the page and the line.
#
# A test runs a page's code by including "manual/PAGE.h". That has the page's C blocks and, for each
# GLSL block that opens with "// NAME.comp", its text as the macro NAME_comp.

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})

set(snippets "")
foreach(page IN LISTS pages)
    get_filename_component(page_name ${page} NAME_WE)
    file(READ ${page} text)
    set(line 1)
    set(header "")
    while(text MATCHES "\n```(c|glsl)\n")
        set(language ${CMAKE_MATCH_1})
        string(FIND "${text}" "${CMAKE_MATCH_0}" start)
        string(LENGTH "${CMAKE_MATCH_0}" fence)
        math(EXPR start "${start} + ${fence}")
        string(SUBSTRING "${text}" 0 ${start} skipped)
        string(REGEX REPLACE "[^\n]" "" skipped "${skipped}")
        string(LENGTH "${skipped}" skipped_lines)
        math(EXPR line "${line} + ${skipped_lines}")

        string(SUBSTRING "${text}" ${start} -1 text)
        string(FIND "${text}" "\n```" end)
        string(SUBSTRING "${text}" 0 ${end} code)
        if(language STREQUAL "c")
            set(snippet ${CMAKE_CURRENT_BINARY_DIR}/snippets/${page_name}_${line}.c)
            file(CONFIGURE OUTPUT ${snippet} CONTENT "#line @line@ \"@page@\"\n@code@\n" @ONLY)
            list(APPEND snippets ${snippet})
            string(APPEND header "#line ${line} \"${page}\"\n${code}\n")
        elseif(code MATCHES "^// ([a-z_]+)\\.comp\n")
            set(name ${CMAKE_MATCH_1}_comp)
            string(REGEX REPLACE "[\\\"]" "\\\\\\0" code "${code}")
            string(REPLACE "\n" "\\n" code "${code}")
            string(APPEND header "#define ${name} \"${code}\\n\"\n")
        endif()
    endwhile()
    file(CONFIGURE OUTPUT ${GPUPRIM_GENERATED_DIR}/manual/${page_name}.h CONTENT "@header@" @ONLY)
endforeach()

if(snippets)
    add_library(gpuprim_snippets OBJECT ${snippets})
    target_link_libraries(gpuprim_snippets PRIVATE gpuprim gpuprim_glad_host)
    target_compile_options(gpuprim_snippets PRIVATE -Wno-unused-function
        -Werror=implicit-function-declaration -Werror=incompatible-pointer-types)
endif()

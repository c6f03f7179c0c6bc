# Compiles each C block of the manual as a file of its own. Errors name the page and the line.

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})

set(snippets "")
foreach(page IN LISTS pages)
    get_filename_component(page_name ${page} NAME_WE)
    file(READ ${page} text)
    set(line 1)
    string(FIND "${text}" "\n```c\n" start)
    while(start GREATER_EQUAL 0)
        math(EXPR start "${start} + 6")
        string(SUBSTRING "${text}" 0 ${start} skipped)
        string(REGEX REPLACE "[^\n]" "" skipped "${skipped}")
        string(LENGTH "${skipped}" skipped_lines)
        math(EXPR line "${line} + ${skipped_lines}")

        string(SUBSTRING "${text}" ${start} -1 text)
        string(FIND "${text}" "\n```" end)
        string(SUBSTRING "${text}" 0 ${end} code)
        set(snippet ${CMAKE_CURRENT_BINARY_DIR}/snippets/${page_name}_${line}.c)
        file(CONFIGURE OUTPUT ${snippet} CONTENT "#line @line@ \"@page@\"\n@code@\n" @ONLY)
        list(APPEND snippets ${snippet})
        string(FIND "${text}" "\n```c\n" start)
    endwhile()
endforeach()

if(snippets)
    add_library(gpuprim_snippets OBJECT ${snippets})
    target_link_libraries(gpuprim_snippets PRIVATE gpuprim gpuprim_glad_host)
    target_compile_options(gpuprim_snippets PRIVATE -Wno-unused-function
        -Werror=implicit-function-declaration -Werror=incompatible-pointer-types)
endif()

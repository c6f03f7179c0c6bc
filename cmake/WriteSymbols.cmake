# Script: writes OUTPUT, a header that renames every function and object that HEADERS declare from
# gp_x to gpuprim_impl_x. Hidden visibility does not stop a static archive's symbols from clashing
# with the host's; a prefix does.

set(declaration "^([A-Za-z][A-Za-z0-9_ *]*[ *])?gp_([a-z0-9_]+)\\(")

set(text "")
foreach(header IN LISTS HEADERS)
    file(READ ${header} lines)
    # Lists give these characters a meaning; as "(" they make objects look like functions too.
    string(REGEX REPLACE "[][;\\\\]" "(" lines "${lines}")
    string(REPLACE "\n" ";" lines "${lines}")
    foreach(line IN LISTS lines)
        if(NOT line MATCHES "^(static|typedef) " AND line MATCHES "${declaration}")
            string(APPEND text "#define gp_${CMAKE_MATCH_2} gpuprim_impl_${CMAKE_MATCH_2}\n")
        endif()
    endforeach()
endforeach()

# This leaves an unchanged file alone, so that nothing is compiled again.
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "${text}" @ONLY)

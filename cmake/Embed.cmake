# gpuprim_embed(TARGET HEADER x.h TYPE T TABLE NAME ROOT DIR FILES PATH...)
#
# Compiles text files into TARGET as `const T NAME[]`. HEADER must declare that array, and T as
# struct {const char *path; const char *text;}. Paths are relative to DIR; {NULL, NULL} ends it.
#
# This file is also the script that writes the C source, at build time.

if(NOT CMAKE_SCRIPT_MODE_FILE)
    function(gpuprim_embed target)
        cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;TYPE;TABLE;ROOT" "FILES")
        get_filename_component(root ${arg_ROOT} ABSOLUTE)
        set(files "")
        foreach(file IN LISTS arg_FILES)
            get_filename_component(file ${file} ABSOLUTE BASE_DIR ${root})
            list(APPEND files ${file})
        endforeach()
        set(output ${CMAKE_CURRENT_BINARY_DIR}/generated/${target}_${arg_TABLE}.c)
        add_custom_command(OUTPUT ${output}
            COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DHEADER=${arg_HEADER} -DTYPE=${arg_TYPE}
                -DTABLE=${arg_TABLE} -DROOT=${root} "-DFILES=${files}"
                -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
            DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
            COMMENT "Embedding the shaders of ${target}"
            VERBATIM)
        target_sources(${target} PRIVATE ${output})
    endfunction()
    return()
endif()

# Byte arrays, because some compilers limit the length of a string literal.
set(arrays "")
set(entries "")
set(index 0)
string(REPEAT "." 48 one_line)
foreach(file IN LISTS FILES)
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE "(${one_line})" "\\1\n" bytes "${bytes}")
    string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
    file(RELATIVE_PATH path ${ROOT} ${file})
    string(APPEND arrays "static const unsigned char text_${index}[] = {\n${bytes}0};\n")
    string(APPEND entries "    {\"${path}\", (const char *)text_${index}},\n")
    math(EXPR index "${index} + 1")
endforeach()
file(WRITE ${OUTPUT} "#include \"${HEADER}\"\n\n#include <stddef.h>\n\n${arrays}\n"
    "const ${TYPE} ${TABLE}[] = {\n${entries}    {NULL, NULL}};\n")

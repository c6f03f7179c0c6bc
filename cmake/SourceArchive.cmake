# CPack's source archive: the files that git tracks, and the loaders of the targets so far.
#
# This file is also the script that CPack runs to gather them.

if(NOT CPACK_TOPLEVEL_TAG)
    set(CPACK_SOURCE_GENERATOR TGZ ZIP)
    set(CPACK_SOURCE_INSTALLED_DIRECTORIES "")
    set(CPACK_INSTALL_SCRIPTS ${CMAKE_CURRENT_LIST_FILE})
    set(CPACK_VERBATIM_VARIABLES ON)

    set(CPACK_GPUPRIM_GLAD ${GPUPRIM_GLAD})
    set(CPACK_GPUPRIM_HEADLESS ${GPUPRIM_BUILD_HEADLESS})
    get_property(CPACK_GPUPRIM_LOADERS GLOBAL PROPERTY gpuprim_loaders)
    foreach(loader IN LISTS CPACK_GPUPRIM_LOADERS)
        string(MAKE_C_IDENTIFIER CPACK_${loader} arguments)
        get_property(${arguments} GLOBAL PROPERTY gpuprim_${loader})
    endforeach()
    return()
endif()

if(CPACK_INSTALL_CMAKE_PROJECTS) # the archive of binaries
    return()
endif()
if(NOT CPACK_GPUPRIM_HEADLESS)
    message(FATAL_ERROR "The source archive holds the EGL loader too, so make it from a build "
        "with GPUPRIM_BUILD_HEADLESS.")
endif()

get_filename_component(source ${CMAKE_CURRENT_LIST_DIR} DIRECTORY)
execute_process(COMMAND git -c core.quotePath=false ls-files WORKING_DIRECTORY ${source}
    OUTPUT_VARIABLE files OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_VARIABLE error)
if(NOT files)
    message(FATAL_ERROR "The source archive takes git, and a checkout; git lists no files in "
        "${source}. ${error}")
endif()
string(REPLACE "\n" ";" files "${files}")
foreach(file IN LISTS files)
    get_filename_component(folder ${file} DIRECTORY)
    file(COPY ${source}/${file} DESTINATION ${CMAKE_CURRENT_BINARY_DIR}/${folder})
endforeach()

foreach(loader IN LISTS CPACK_GPUPRIM_LOADERS)
    string(MAKE_C_IDENTIFIER CPACK_${loader} arguments)
    if(EXISTS ${source}/${loader})
        file(COPY ${source}/${loader} DESTINATION ${CMAKE_CURRENT_BINARY_DIR}/loaders)
    else()
        execute_process(COMMAND ${CPACK_GPUPRIM_GLAD} --out-path=${CMAKE_CURRENT_BINARY_DIR}/${loader}
            ${${arguments}} COMMAND_ERROR_IS_FATAL ANY)
    endif()
endforeach()

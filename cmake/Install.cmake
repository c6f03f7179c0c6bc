# cmake --install, find_package(gpuprim), pkg-config and CPack. Everything installed is relocatable.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gpuprim)
set(pkgconfig_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

function(gpuprim_install_library target pc_name pc_description pc_requires)
    install(TARGETS ${target} EXPORT gpuprim)

    file(RELATIVE_PATH pc_to_includes ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
        ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    # `pkg-config --libs` must be enough for a static library too.
    set(pc_libs -l${target})
    get_target_property(system_libs ${target} LINK_LIBRARIES)
    if(system_libs AND NOT BUILD_SHARED_LIBS)
        list(JOIN system_libs " -l" system_libs)
        string(APPEND pc_libs " -l${system_libs}")
    endif()
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/gpuprim.pc.in ${pc_name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${pc_name}.pc DESTINATION ${pkgconfig_dir})
endfunction()

gpuprim_install_library(gpuprim gpuprim "${PROJECT_DESCRIPTION}" "")
install(DIRECTORY include/gpuprim TYPE INCLUDE PATTERN headless.h EXCLUDE)
if(GPUPRIM_BUILD_HEADLESS)
    gpuprim_install_library(gpuprim_headless gpuprim-headless
        "An OpenGL context with no window, for libgpuprim" "gpuprim = ${PROJECT_VERSION}")
    install(FILES include/gpuprim/headless.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gpuprim)
endif()
install(FILES LICENSE TYPE DOC)

# With no dependencies to find, the exported targets are the whole package file.
install(EXPORT gpuprim NAMESPACE gpuprim:: FILE gpuprimConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(gpuprimConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/gpuprimConfigVersion.cmake DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
    if(WIN32)
        set(CPACK_GENERATOR ZIP)
    else()
        set(CPACK_GENERATOR TGZ)
    endif()
    set(CPACK_PACKAGE_VENDOR "The libgpuprim authors")
    set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
    include(${CMAKE_CURRENT_LIST_DIR}/SourceArchive.cmake)
    include(CPack)
endif()

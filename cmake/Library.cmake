# The targets gpuprim::gpuprim and gpuprim::headless.

# The soname has the minor version too, because a program must be rebuilt for each minor version.
set(soversion ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

function(gpuprim_add_library target export_name)
    add_library(${target} ${ARGN})
    add_library(gpuprim::${export_name} ALIAS ${target})
    target_include_directories(${target} PUBLIC
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${export_name}
        VERSION ${PROJECT_VERSION} SOVERSION ${soversion} DEFINE_SYMBOL GPUPRIM_EXPORTS
        C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
endfunction()

# Lets `target` include a glad loader's header, without making the exported package depend on it.
function(gpuprim_use_glad_header target glad)
    target_include_directories(${target} SYSTEM PRIVATE
        $<TARGET_PROPERTY:${glad},INTERFACE_INCLUDE_DIRECTORIES>)
    add_dependencies(${target} ${glad})
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS src/*.h)
file(GLOB_RECURSE shaders CONFIGURE_DEPENDS shaders/*.glsl shaders/*.comp shaders/*.h)
list(FILTER sources EXCLUDE REGEX "/src/headless/[^/]*$")

set(GPUPRIM_GENERATED_DIR ${PROJECT_BINARY_DIR}/generated/include)
add_custom_command(OUTPUT ${GPUPRIM_GENERATED_DIR}/symbols.stamp
    BYPRODUCTS ${GPUPRIM_GENERATED_DIR}/gpuprim_symbols.h
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${GPUPRIM_GENERATED_DIR}/gpuprim_symbols.h
        "-DHEADERS=${headers}" -P ${CMAKE_CURRENT_LIST_DIR}/WriteSymbols.cmake
    COMMAND ${CMAKE_COMMAND} -E touch ${GPUPRIM_GENERATED_DIR}/symbols.stamp
    DEPENDS ${headers} ${CMAKE_CURRENT_LIST_DIR}/WriteSymbols.cmake
    COMMENT "Listing internal symbols"
    VERBATIM)
set(kernel_tables ${PROJECT_BINARY_DIR}/generated/gpuprim_kernels.c)
add_custom_command(OUTPUT ${GPUPRIM_GENERATED_DIR}/kernels.stamp
    BYPRODUCTS ${GPUPRIM_GENERATED_DIR}/gpuprim_kernels.h ${kernel_tables}
    COMMAND ${CMAKE_COMMAND} -DHEADER=${GPUPRIM_GENERATED_DIR}/gpuprim_kernels.h
        -DSOURCE=${kernel_tables} -DROOT=${PROJECT_SOURCE_DIR}/shaders
        -P ${CMAKE_CURRENT_LIST_DIR}/WriteKernels.cmake
    COMMAND ${CMAKE_COMMAND} -E touch ${GPUPRIM_GENERATED_DIR}/kernels.stamp
    DEPENDS ${shaders} ${CMAKE_CURRENT_LIST_DIR}/WriteKernels.cmake
    COMMENT "Reading the kernels' declarations"
    VERBATIM)
# A target for the generated headers, which the headers in src include.
add_custom_target(gpuprim_symbols
    DEPENDS ${GPUPRIM_GENERATED_DIR}/symbols.stamp ${GPUPRIM_GENERATED_DIR}/kernels.stamp)

# Rename glad's functions, or a static link could pick the host's glad, whose table is another size.
set(glad_renames
    gladLoadGLContext=gpuprim_impl_glad_load
    gladLoadGLContextUserPtr=gpuprim_impl_glad_load_user
    gladLoadGLES2Context=gpuprim_impl_glad_load_es
    gladLoadGLES2ContextUserPtr=gpuprim_impl_glad_load_es_user)
gpuprim_add_glad(gpuprim_glad_private API gl:core=4.3,gles2=3.2 MX OBJECT EXTENSIONS
    GL_ARB_buffer_storage GL_ARB_gpu_shader_int64 GL_ARB_query_buffer_object GL_ARB_robustness
    GL_ARB_shader_ballot GL_ARB_sparse_buffer GL_EXT_disjoint_timer_query
    GL_KHR_parallel_shader_compile GL_KHR_robustness GL_KHR_shader_subgroup GL_NVX_gpu_memory_info
    GL_NV_shader_thread_group)
target_compile_definitions(gpuprim_glad_private PRIVATE ${glad_renames})

gpuprim_add_library(gpuprim gpuprim ${sources} ${kernel_tables}
    $<TARGET_OBJECTS:gpuprim_glad_private>)
gpuprim_use_glad_header(gpuprim gpuprim_glad_private)
gpuprim_embed(gpuprim HEADER compile/shader_files.h TYPE gp_shader_file TABLE gp_shader_files
    ROOT shaders FILES ${shaders})
add_dependencies(gpuprim gpuprim_symbols)
target_compile_definitions(gpuprim PRIVATE ${glad_renames})
target_include_directories(gpuprim PRIVATE . src ${GPUPRIM_GENERATED_DIR})
# Link by plain name: with Threads::Threads, the installed package and the pkg-config file would
# have a dependency to find.
if(UNIX)
    target_link_libraries(gpuprim PRIVATE m pthread)
endif()

if(GPUPRIM_BUILD_HEADLESS)
    # Only the types and constants are used: glad's EGL loader keeps its table in globals.
    gpuprim_add_glad(gpuprim_glad_egl API egl=1.5 OBJECT EXTENSIONS
        EGL_EXT_create_context_robustness EGL_EXT_device_enumeration EGL_EXT_device_query
        EGL_EXT_platform_base EGL_EXT_platform_device EGL_KHR_create_context EGL_MESA_platform_surfaceless)
    target_compile_definitions(gpuprim_glad_egl PRIVATE EGL_NO_X11)

    gpuprim_add_library(gpuprim_headless headless src/headless/headless.c)
    gpuprim_use_glad_header(gpuprim_headless gpuprim_glad_egl)
    target_compile_definitions(gpuprim_headless PRIVATE EGL_NO_X11)
    target_link_libraries(gpuprim_headless PRIVATE ${CMAKE_DL_LIBS})
endif()

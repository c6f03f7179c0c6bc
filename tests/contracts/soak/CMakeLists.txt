# This does not use the harness, whose GL table would stand between the library and the driver.
file(GLOB soak_sources CONFIGURE_DEPENDS *.c)
add_executable(test_soak ${soak_sources})
target_link_libraries(test_soak PRIVATE gpuprim_support gpuprim gpuprim_headless)

set(quick --items 40000 --calls 500)
gpuprim_add_entry(soak.tuned test_soak ${quick} --tuned)
gpuprim_add_entry(soak.portable test_soak ${quick} --portable)
add_test(NAME soak.planted
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:test_soak> "-DOPTIONS=${quick}"
        -P ${CMAKE_CURRENT_SOURCE_DIR}/CheckPlanted.cmake)
# Running after soak.tuned lets this entry find its kernels in the driver's cache.
set_tests_properties(soak.planted PROPERTIES DEPENDS soak.tuned)

# Pipelines with dims and state, through the C API.
if(NOT TARGET Kiln::kiln OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()
add_compile_definitions(WEIGHTS_PATH="${PROJECT_SOURCE_DIR}/tests/runtime/taps.safetensors")
include_directories(../runtime)

set(backends ${shader_backends})
kiln_add_library(r SPECS ranges.yaml BACKENDS opencl ${backends} CLASSES generic PRECISIONS f32
  STORAGES dense)
# Each test brings the runtime and the driver that it wants.
get_target_property(real_runtime r INTERFACE_LINK_LIBRARIES)
set_target_properties(r PROPERTIES LINK_LIBRARIES t INTERFACE_LINK_LIBRARIES t)

add_executable(ranges_results results.c)
target_link_libraries(ranges_results PRIVATE r ${real_runtime})
target_link_options(ranges_results PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)

set(opencl_drivers intel oclgrind)
set(gles_drivers llvmpipe)
set(vulkan_drivers lavapipe)
foreach(backend opencl ${backends})
  foreach(driver IN LISTS ${backend}_drivers)
    add_test(NAME ranges.results.${driver} COMMAND ${Python3_EXECUTABLE}
      ${PROJECT_SOURCE_DIR}/tests/on_driver.py ${driver} $<TARGET_FILE:ranges_results> ${backend})
    set_tests_properties(ranges.results.${driver} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endforeach()

add_executable(ranges_calls calls.c)
target_link_libraries(ranges_calls PRIVATE
  runtime_helpers r runtime_watched runtime_heap kiln_fake_driver Threads::Threads)
add_test(NAME ranges.calls COMMAND ranges_calls)
set_tests_properties(ranges.calls PROPERTIES LABELS quick)

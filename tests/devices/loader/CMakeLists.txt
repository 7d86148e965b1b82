# The probe links no OpenCL library, so a function that the loader lacks fails its link.
add_library(test_loader_runtime STATIC $<TARGET_OBJECTS:kiln_runtime_loading_objects>)
add_executable(test_loader probe.c)
kiln_load_opencl_at_run_time(test_loader)
target_include_directories(test_loader PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)
target_include_directories(test_loader SYSTEM PRIVATE ${OpenCL_INCLUDE_DIR})
target_link_libraries(test_loader PRIVATE test_loader_runtime Threads::Threads)

add_test(NAME devices.loader.missing COMMAND test_loader)
set_tests_properties(devices.loader.missing PROPERTIES
  ENVIRONMENT KILN_OPENCL_LIBRARY=${CMAKE_CURRENT_BINARY_DIR}/missing)
if(CMAKE_CROSSCOMPILING OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR NOT Python3_EXECUTABLE)
  return()
endif()

add_test(NAME devices.loader.pocl
         COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tests/on_driver.py pocl
                 $<TARGET_FILE:test_loader> -)
set_tests_properties(devices.loader.pocl PROPERTIES SKIP_RETURN_CODE 77)

# Each case has a folder with one library in it, and a system loader that finds no platform.
function(loader_case case library)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${case})
  add_library(test_loader_${case} MODULE ${ARGN})
  set_target_properties(test_loader_${case} PROPERTIES
    OUTPUT_NAME ${library} LIBRARY_OUTPUT_DIRECTORY $<1:${folder}> LINKER_LANGUAGE C)
  target_link_libraries(test_loader_${case} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  target_compile_definitions(test_loader_${case} PRIVATE DRIVER="$<TARGET_FILE:test_loader_mali>")
  add_test(NAME devices.loader.${case} COMMAND test_loader Vivante)
  set_tests_properties(devices.loader.${case} PROPERTIES
    ENVIRONMENT "LD_LIBRARY_PATH=${folder};OCL_ICD_VENDORS=${folder}")
endfunction()
loader_case(mali GLES_mali $<TARGET_OBJECTS:kiln_fake_driver>)
loader_case(vendor vndksupport android.c)
loader_case(pixel OpenCL-pixel android.c)
target_compile_definitions(test_loader_pixel PRIVATE WRAPPER)

add_test(NAME devices.loader.no_platform COMMAND test_loader)
set_tests_properties(devices.loader.no_platform PROPERTIES
  ENVIRONMENT OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/mali)

if(NOT UNIX)
  return()
endif()
add_compile_definitions(_POSIX_C_SOURCE=200809L)

# Builds runtime_NAME from SOURCE and LIBRARIES, and tests it with ARGS.
function(add_runtime_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE" "LIBRARIES;ARGS")
  if(NOT arg_SOURCE)
    set(arg_SOURCE ${name}.c)
  endif()
  add_executable(runtime_${name} ${arg_SOURCE})
  target_link_libraries(runtime_${name} PRIVATE ${arg_LIBRARIES} Threads::Threads)
  add_test(NAME runtime.${name} COMMAND runtime_${name} ${arg_ARGS})
  set_tests_properties(runtime.${name} PROPERTIES LABELS quick)
endfunction()

# Another build of the runtime, for tests that must see inside it.
function(add_runtime_copy name)
  add_library(${name} STATIC $<TARGET_PROPERTY:kiln_runtime_objects,SOURCES>)
  target_include_directories(${name} PRIVATE
    $<TARGET_PROPERTY:kiln_runtime_objects,INCLUDE_DIRECTORIES>)
endfunction()

set(faked kiln_runtime_internal kiln_fake_driver)
add_runtime_test(units LIBRARIES ${faked} m)
if(NOT TARGET Kiln::kiln)
  return()
endif()

kiln_add_library(t SPECS ops.yaml pipelines.yaml CLASSES generic adreno PRECISIONS f32 mixed f16
  STORAGES dense buffer image_buffer image2d image2d_array image3d single_image2d)
# Each test brings the runtime and the driver that it wants.
set_target_properties(t PROPERTIES LINK_LIBRARIES "" INTERFACE_LINK_LIBRARIES "")
target_include_directories(t PUBLIC ${PROJECT_SOURCE_DIR}/runtime/include)
target_include_directories(t SYSTEM PUBLIC ${OpenCL_INCLUDE_DIR})
add_library(runtime_helpers STATIC helpers.c)
target_link_libraries(runtime_helpers PUBLIC t)

foreach(name validation device_limits calls cache)
  add_runtime_test(${name} LIBRARIES runtime_helpers t ${faked})
endforeach()

add_library(runtime_stub STATIC
  stub.c stub_tables.c ${PROJECT_SOURCE_DIR}/runtime/backends/shader/device_id.c)
target_link_libraries(runtime_stub PUBLIC kiln_renderers)
foreach(name backends shaders)
  add_runtime_test(${name} LIBRARIES runtime_helpers t runtime_stub ${faked})
endforeach()

# Ops at the edges of what OpenCL allows.
kiln_add_library(e SPECS edges.yaml CLASSES generic adreno PRECISIONS f32 mixed f16
  STORAGES dense image2d)
set_target_properties(e PROPERTIES LINK_LIBRARIES "" INTERFACE_LINK_LIBRARIES "")
target_link_libraries(e PUBLIC t)
foreach(name fallback parameters memory numbers)
  add_runtime_test(${name} LIBRARIES runtime_helpers e t ${faked})
endforeach()

kiln_add_library(c SPECS choices.yaml CLASSES generic PRECISIONS f32 STORAGES dense)
set_target_properties(c PROPERTIES LINK_LIBRARIES "" INTERFACE_LINK_LIBRARIES "")
target_link_libraries(c PUBLIC t)
add_runtime_test(choices LIBRARIES runtime_helpers c t ${faked})

add_runtime_copy(runtime_watched)
foreach(function malloc calloc realloc free)
  target_compile_definitions(runtime_watched PRIVATE ${function}=watched_${function})
endforeach()
add_library(runtime_heap STATIC heap.c)
set(watched runtime_helpers t runtime_watched runtime_heap kiln_fake_driver)
add_runtime_test(failures LIBRARIES ${watched})

add_runtime_copy(runtime_raced)
add_runtime_test(races SOURCE threads.c LIBRARIES runtime_helpers t runtime_raced kiln_fake_driver)
target_compile_definitions(runtime_races PRIVATE FAKE_DRIVER)
add_runtime_test(compiling LIBRARIES runtime_helpers t runtime_raced kiln_fake_driver)
if(CMAKE_CROSSCOMPILING)
  return()
endif()
if(NOT KILN_SANITIZE)
  target_compile_options(runtime_raced PUBLIC -fsanitize=thread -O1 -g)
  target_link_options(runtime_raced PUBLIC -fsanitize=thread)
  set_tests_properties(runtime.races runtime.compiling PROPERTIES
    ENVIRONMENT TSAN_OPTIONS=halt_on_error=1)
endif()

add_runtime_test(growth LIBRARIES ${watched})
set_tests_properties(runtime.growth PROPERTIES LABELS "")

set(weights ${CMAKE_CURRENT_SOURCE_DIR}/taps.safetensors)
foreach(name life views pipelines threads)
  add_runtime_test(${name} LIBRARIES runtime_helpers t Kiln::runtime ARGS ${weights})
endforeach()

# PoCL has no image buffers, and does not check bounds.
foreach(driver oclgrind intel)
  foreach(name views pipelines)
    add_test(NAME runtime.${name}.${driver} COMMAND ${Python3_EXECUTABLE}
      ${PROJECT_SOURCE_DIR}/tests/on_driver.py ${driver} $<TARGET_FILE:runtime_${name}> ${weights})
    set_tests_properties(runtime.${name}.${driver} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endforeach()

# Only Intel's driver has non-uniform work-groups.
foreach(driver pocl intel)
  add_test(NAME runtime.commands.${driver} COMMAND ${Python3_EXECUTABLE}
    ${PROJECT_SOURCE_DIR}/tests/on_driver.py ${driver}
    ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_commands.py)
  set_tests_properties(runtime.commands.${driver} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "KILN=$<TARGET_FILE:Kiln::kiln>;KILN_RUN=$<TARGET_FILE:Kiln::kiln-run>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
endforeach()

find_program(KILN_SIZE size)
if(KILN_SIZE AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  get_property(backends GLOBAL PROPERTY KILN_BACKENDS)
  foreach(backend opencl ${backends})
    add_test(NAME runtime.size.${backend} COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}
      -DBUILD=${CMAKE_CURRENT_BINARY_DIR}/smallest/${backend} -DGENERATOR=${CMAKE_GENERATOR}
      -DBACKEND=${backend} -DCOMPILER=${CMAKE_C_COMPILER} -DSIZE=${KILN_SIZE}
      -P ${CMAKE_CURRENT_SOURCE_DIR}/size.cmake)
    if(NOT backend STREQUAL opencl)
      set_tests_properties(runtime.size.${backend} PROPERTIES LABELS slow)
    endif()
  endforeach()
endif()

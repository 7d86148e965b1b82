# The target `bench` runs every program here; see docs/performance.md.
if(NOT TARGET Kiln::kiln OR NOT UNIX)
  return()
endif()

add_library(kiln_bench STATIC bench.c)
target_link_libraries(kiln_bench PUBLIC Kiln::runtime m)

add_custom_target(bench USES_TERMINAL VERBATIM
  COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py ${CMAKE_CURRENT_BINARY_DIR})

# Builds bench_NAME from NAME.c and these libraries.
function(add_benchmark name)
  add_executable(bench_${name} ${name}.c)
  target_link_libraries(bench_${name} PRIVATE kiln_bench ${ARGN})
  set_target_properties(bench_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(bench bench_${name})
  add_test(NAME bench.${name} COMMAND ${launcher} $<TARGET_FILE:bench_${name}> --quick)
endfunction()

kiln_add_library(products SPECS std/matmul PRECISIONS f32 mixed STORAGES dense)
add_benchmark(matmul products)
find_library(KILN_CLBLAST clblast)
find_path(KILN_CLBLAST_INCLUDE clblast_c.h)
if(KILN_CLBLAST AND KILN_CLBLAST_INCLUDE)
  target_compile_definitions(bench_matmul PRIVATE HAVE_CLBLAST)
  target_include_directories(bench_matmul SYSTEM PRIVATE ${KILN_CLBLAST_INCLUDE})
  target_link_libraries(bench_matmul PRIVATE ${KILN_CLBLAST})
endif()

kiln_add_library(ops PRECISIONS f32 mixed STORAGES dense
  SPECS chain.yaml std/add std/leaky_relu std/square std/neg std/hard_swish
        std/softmax std/sum std/layer_norm std/transpose std/gelu std/exp std/tanh std/erf)
add_benchmark(bandwidth ops)

add_benchmark(startup products)
target_compile_definitions(bench_startup PRIVATE _POSIX_C_SOURCE=200809L)

kiln_add_library(tiny SPECS ${PROJECT_SOURCE_DIR}/docs/examples/saxpy/saxpy.yaml PRECISIONS f32)
add_benchmark(dispatch tiny)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_compile_definitions(bench_dispatch PRIVATE COUNT_HEAP_CALLS)
  target_link_options(bench_dispatch PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
endif()

if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT KILN_DYNAMIC_OPENCL AND NOT BUILD_SHARED_LIBS)
  set(encoder ${CMAKE_CURRENT_BINARY_DIR}/encoder)
  add_custom_command(OUTPUT ${encoder}.yaml ${encoder}.safetensors ${encoder}_header.h VERBATIM
    COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/encoder.py ${CMAKE_CURRENT_BINARY_DIR}
    DEPENDS encoder.py)
  get_property(backends GLOBAL PROPERTY KILN_BACKENDS)
  kiln_add_library(encoder SPECS ${encoder}.yaml BACKENDS opencl ${backends}
    CLASSES generic cpu nvidia PRECISIONS f32 STORAGES dense)
  add_benchmark(sizes encoder)
  target_sources(bench_sizes PRIVATE peak.c)
  target_include_directories(bench_sizes PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_options(bench_sizes PRIVATE LINKER:--wrap=clCreateBuffer)
  # Its tables take most of a minute, so it is built only on request.
  set_target_properties(encoder bench_sizes PROPERTIES EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME bench.sizes.build COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target bench_sizes)
  set_tests_properties(bench.sizes.build PROPERTIES FIXTURES_SETUP bench_sizes RUN_SERIAL ON)
  set_tests_properties(bench.sizes PROPERTIES FIXTURES_REQUIRED bench_sizes)
  set_tests_properties(bench.sizes bench.sizes.build PROPERTIES LABELS "slow;sweep")
endif()

# For language.py, which gives it models.
get_property(backends GLOBAL PROPERTY KILN_BACKENDS)
list(TRANSFORM backends PREPEND Kiln::)
add_executable(language language.c)
target_compile_definitions(language PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(language PRIVATE ${backends} kiln_bench ${CMAKE_DL_LIBS})
set_target_properties(language PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME bench.language COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tests/on_driver.py intel
  ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/language.py models tiny:q4_k_m --quick --profile)
set_tests_properties(bench.language PROPERTIES LABELS "slow;sweep" SKIP_RETURN_CODE 77
  ENVIRONMENT "KILN=$<TARGET_FILE:Kiln::kiln>;KILN_LANGUAGE=$<TARGET_FILE:language>")

kiln_add_library(counting SPECS transfers.yaml BACKENDS opencl ${shader_backends}
  CLASSES generic PRECISIONS f32 STORAGES dense)
add_benchmark(transfers counting)
set_tests_properties(bench.transfers PROPERTIES LABELS slow)

if(TARGET Kiln::vulkan)
  file(READ chains.yaml chains)
  foreach(length 50 200)
    string(APPEND chains "---\nkiln: 1\npipeline: of_${length}\noutputs: [dst]\n"
      "inputs: {src: {type: buffer, of: float}, gain: {type: float}}\nsteps:\n")
    set(from src)
    foreach(step RANGE 1 ${length})
      string(REPLACE "after_${length}" dst to after_${step})
      string(APPEND chains "  - {op: of_1, with: {src: ${from}, gain: gain, dst: ${to}}}\n")
      set(from ${to})
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT chains.yaml CONTENT "${chains}")
  kiln_add_library(chains SPECS ${CMAKE_CURRENT_BINARY_DIR}/chains.yaml BACKENDS vulkan
    PRECISIONS f32 STORAGES dense)
  set(launcher ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tests/on_driver.py lavapipe)
  add_benchmark(replay chains)
  set_tests_properties(bench.replay PROPERTIES LABELS slow SKIP_RETURN_CODE 77)
endif()

if(KILN_BUILD_GENERATOR AND NOT KILN_SANITIZE) # Then ../ops builds the bridge.
  set(layers ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_layers.py)
  add_test(NAME bench.layers COMMAND ${layers} Drawing Fitting Running)
  add_test(NAME bench.layers.every_kind COMMAND ${layers} EveryKind)
  set_tests_properties(bench.layers bench.layers.every_kind PROPERTIES
    ENVIRONMENT KILN_TEST_BRIDGE=$<TARGET_FILE:kiln_test_bridge>)
  set_tests_properties(bench.layers.every_kind PROPERTIES LABELS "slow;sweep")

  add_test(NAME bench.imaging COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/imaging.py
           --match "^rgb to gray$")
  set_tests_properties(bench.imaging PROPERTIES LABELS slow SKIP_RETURN_CODE 77
    ENVIRONMENT "KILN_TEST_BRIDGE=$<TARGET_FILE:kiln_test_bridge>;KILN_BENCH_SIZE=320x200")
endif()

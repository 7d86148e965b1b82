# Each NAME.c here is a program, bench_NAME. The target `bench` runs them all; see docs/performance.md.
if(NOT TARGET Kiln::std OR NOT UNIX)
  return()
endif()

add_library(kiln_bench STATIC bench.c)
target_link_libraries(kiln_bench PUBLIC Kiln::std m)

file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM programs bench.c)
list(TRANSFORM programs REPLACE "\\.c$" "")
foreach(name IN LISTS programs)
  add_executable(bench_${name} ${name}.c)
  target_link_libraries(bench_${name} PRIVATE kiln_bench)
  add_test(NAME bench.${name} COMMAND bench_${name} --quick)
endforeach()

kiln_add_library(fused SPECS chain.yaml PRECISIONS f32 STORAGES dense)
target_link_libraries(bench_bandwidth PRIVATE fused)

find_library(KILN_CLBLAST clblast)
find_path(KILN_CLBLAST_INCLUDE clblast_c.h)
if(KILN_CLBLAST AND KILN_CLBLAST_INCLUDE)
  target_compile_definitions(bench_matmul PRIVATE HAVE_CLBLAST)
  target_include_directories(bench_matmul SYSTEM PRIVATE ${KILN_CLBLAST_INCLUDE})
  target_link_libraries(bench_matmul PRIVATE ${KILN_CLBLAST})
endif()

list(TRANSFORM programs PREPEND bench_)
add_custom_target(bench USES_TERMINAL VERBATIM
  COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py $<TARGET_FILE_DIR:bench_matmul>)
add_dependencies(bench ${programs})

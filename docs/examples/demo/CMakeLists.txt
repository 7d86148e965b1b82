cmake_minimum_required(VERSION 3.21)
project(demo C)

find_package(Kiln 0.1 REQUIRED)
kiln_add_library(demo_ops SPECS edges.yaml std/matmul PRECISIONS f32 STORAGES dense TYPES FLT)

add_executable(demo main.c matmul.c edges.c)
target_link_libraries(demo PRIVATE demo_ops m)

find_package(PkgConfig REQUIRED)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)
target_link_libraries(demo PRIVATE PkgConfig::STB)
pkg_check_modules(CLBLAST IMPORTED_TARGET clblast)
if(CLBLAST_FOUND)
  target_compile_definitions(demo PRIVATE HAS_CLBLAST)
  target_link_libraries(demo PRIVATE PkgConfig::CLBLAST)
endif()

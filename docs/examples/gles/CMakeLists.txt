cmake_minimum_required(VERSION 3.21)
project(gles_filter C)

find_package(Kiln 0.2 REQUIRED)
kiln_add_library(filters SPECS sharpen.yaml BACKENDS gles PRECISIONS f32)

# Kiln loads these by itself. This program links them for its own calls.
find_package(PkgConfig REQUIRED)
pkg_check_modules(GLES REQUIRED IMPORTED_TARGET egl glesv2)

add_executable(app main.c)
target_link_libraries(app PRIVATE filters PkgConfig::GLES)

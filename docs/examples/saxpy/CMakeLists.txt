cmake_minimum_required(VERSION 3.21)
project(saxpy C)

find_package(Kiln 0.1 REQUIRED)
kiln_add_library(demo SPECS saxpy.yaml)

add_executable(app main.c)
target_link_libraries(app PRIVATE demo)

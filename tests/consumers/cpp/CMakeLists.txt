# A project with no C of its own, and two libraries that both have an op named saxpy.
cmake_minimum_required(VERSION 3.21)
project(cpp CXX)

find_package(Kiln REQUIRED)
kiln_add_library(first SPECS saxpy.yaml std/relu CLASSES cpu generic)
kiln_add_library(second SPECS other.yaml std/relu CLASSES cpu generic)

add_executable(app main.cpp)
target_compile_options(app PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Werror)
target_link_libraries(app PRIVATE first second)

cmake_minimum_required(VERSION 3.21)
project(classify C)

set(MODEL_DIR ${CMAKE_CURRENT_BINARY_DIR} CACHE PATH "Where export.py wrote its files")

find_package(Kiln 0.1 REQUIRED)
kiln_add_library(net SPECS ${MODEL_DIR}/resnet18.onnx PRECISIONS f32)

find_package(PkgConfig REQUIRED)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)

add_executable(classify main.c)
target_link_libraries(classify PRIVATE net PkgConfig::STB)
target_compile_definitions(classify PRIVATE
  WEIGHTS="$<TARGET_PROPERTY:net,KILN_WEIGHTS>" LABELS="${MODEL_DIR}/labels.txt")

cmake_minimum_required(VERSION 3.21)
project(camera C)

find_package(Kiln 0.2 REQUIRED)
find_package(Python3 REQUIRED)

set(network ${CMAKE_CURRENT_BINARY_DIR}/network.onnx)
add_custom_command(OUTPUT ${network} DEPENDS make_network.py VERBATIM
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/make_network.py ${network})
kiln_add_library(camera_ops SPECS camera.yaml ${network} PRECISIONS f32 STORAGES dense)

add_executable(camera main.c scene.c)
target_link_libraries(camera PRIVATE camera_ops m)
target_compile_definitions(camera PRIVATE WEIGHTS="$<TARGET_PROPERTY:camera_ops,KILN_WEIGHTS>")

if(NOT KILN_PROTOBUF_FOUND OR NOT KILN_PROTOC_C)
  message(FATAL_ERROR "Importing ONNX needs libprotobuf-c-dev and protobuf-c-compiler. "
                      "Install both, or configure with -DKILN_BUILD_ONNX=OFF.")
endif()

add_custom_command(OUTPUT onnx.pb-c.c onnx.pb-c.h
  COMMAND ${KILN_PROTOC_C} --proto_path=${CMAKE_CURRENT_SOURCE_DIR} --c_out=. onnx.proto
  DEPENDS onnx.proto VERBATIM)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/onnx.pb-c.c PROPERTIES COMPILE_OPTIONS -w)

add_library(kiln_onnx STATIC buffer.c convert.c decode.c import.c load.c view.c
                             ${CMAKE_CURRENT_BINARY_DIR}/onnx.pb-c.c)
target_include_directories(kiln_onnx SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(kiln_onnx PUBLIC kiln_arrays kiln_import PRIVATE PkgConfig::KILN_PROTOBUF)

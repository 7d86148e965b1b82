find_package(PkgConfig REQUIRED)
pkg_search_module(KILN_LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua54 lua>=5.4)
pkg_check_modules(KILN_YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(KILN_PROTOBUF QUIET IMPORTED_TARGET libprotobuf-c)
option(KILN_BUILD_ONNX "Build `kiln import`, which needs protobuf-c" ${KILN_PROTOBUF_FOUND})

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

file(GLOB_RECURSE builtin CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/templates/* ${PROJECT_SOURCE_DIR}/specs/*)
list(FILTER builtin EXCLUDE REGEX "/[.#]|~$") # What editors leave behind.
list(TRANSFORM builtin PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE builtin_paths)
add_custom_command(OUTPUT builtin.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${builtin}" -DOUTPUT=builtin.c
          -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS cmake/embed.cmake ${builtin_paths}
  COMMENT "Embedding templates and specs" VERBATIM)

file(GLOB core CONFIGURE_DEPENDS *.c base/*.c spec/*.c expr/*.c passes/*.c emit/*.c)
add_library(kiln_generator STATIC ${core} builtin.c)
target_include_directories(kiln_generator PUBLIC . ${PROJECT_SOURCE_DIR}/runtime/include)
target_compile_definitions(kiln_generator PUBLIC _XOPEN_SOURCE=700)
target_link_libraries(kiln_generator PUBLIC PkgConfig::KILN_LUA PkgConfig::KILN_YAML m)

# What both programs, and the importer, use to read a command line.
add_library(kiln_cli STATIC cli/choices.c cli/options.c cli/report.c)
target_link_libraries(kiln_cli PUBLIC kiln_generator)

if(KILN_BUILD_ONNX AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/onnx/CMakeLists.txt)
  add_subdirectory(onnx)
endif()

find_package(PkgConfig REQUIRED)
pkg_search_module(KILN_LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua54 lua>=5.4)
pkg_check_modules(KILN_YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(KILN_JSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(KILN_PROTOBUF QUIET IMPORTED_TARGET libprotobuf-c)
find_program(KILN_PROTOC_C protoc-c DOC "protobuf-c's compiler")
set(protobuf_found OFF)
if(KILN_PROTOBUF_FOUND AND KILN_PROTOC_C)
  set(protobuf_found ON)
endif()
option(KILN_BUILD_ONNX "Let `kiln import` read ONNX, which needs protobuf-c" ${protobuf_found})
pkg_check_modules(KILN_STB QUIET stb)
option(KILN_PICTURES "Let kiln-run read and write pictures, which needs stb" ${KILN_STB_FOUND})

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

file(GLOB_RECURSE builtin CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/templates/* ${PROJECT_SOURCE_DIR}/specs/*
     ${CMAKE_CURRENT_SOURCE_DIR}/import/*.lua ${CMAKE_CURRENT_SOURCE_DIR}/lang/*.txt)
list(FILTER builtin EXCLUDE REGEX "/[.#]|~$") # What editors leave behind.
list(TRANSFORM builtin PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE builtin_paths)
add_custom_command(OUTPUT builtin.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${builtin}" -DOUTPUT=builtin.c
          -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS cmake/embed.cmake ${builtin_paths}
  COMMENT "Embedding templates and specs" VERBATIM)

file(GLOB core CONFIGURE_DEPENDS
     base/*.c spec/*.c expr/*.c lang/*.c spirv/*.c passes/*.c pipeline/*.c emit/*.c)
add_library(kiln_generator STATIC ${core} builtin.c)
target_include_directories(kiln_generator PUBLIC . ${PROJECT_SOURCE_DIR}/runtime/include)
target_compile_definitions(kiln_generator PUBLIC _XOPEN_SOURCE=700)
target_link_libraries(kiln_generator
  PUBLIC PkgConfig::KILN_LUA PkgConfig::KILN_YAML m PRIVATE PkgConfig::KILN_JSON)

add_subdirectory(programs/kiln-spirv)
if(TARGET kiln-spirv)
  add_dependencies(kiln_generator kiln-spirv)
endif()

# Arrays take their conversions of halves from the runtime.
add_library(kiln_arrays STATIC arrays/array.c arrays/npy.c)
target_link_libraries(kiln_arrays PUBLIC kiln_generator kiln_runtime_internal)

set(common programs/common)
add_library(kiln_cli STATIC ${common}/options.c)
target_link_libraries(kiln_cli PUBLIC kiln_arrays)

add_library(kiln_import STATIC import/common/output.c import/gguf/import.c)
target_link_libraries(kiln_import PUBLIC kiln_generator)
if(KILN_BUILD_ONNX)
  add_subdirectory(import/onnx)
endif()

file(GLOB kiln_sources CONFIGURE_DEPENDS programs/kiln/*.c)
add_executable(kiln ${kiln_sources} ${common}/describe.c)
add_executable(Kiln::kiln ALIAS kiln)
target_link_libraries(kiln PRIVATE kiln_cli kiln_import kiln_renderers)
if(TARGET kiln_onnx)
  target_compile_definitions(kiln PRIVATE KILN_HAS_ONNX)
  target_link_libraries(kiln PRIVATE kiln_onnx)
endif()

file(GLOB run_sources CONFIGURE_DEPENDS programs/kiln-run/*.c)
add_executable(kiln-run ${run_sources} ${common}/describe.c)
add_executable(Kiln::kiln-run ALIAS kiln-run)
get_property(backends GLOBAL PROPERTY KILN_BACKENDS)
list(TRANSFORM backends PREPEND Kiln::)
target_link_libraries(kiln-run PRIVATE ${backends} Kiln::runtime kiln_cli)
if(KILN_OPENCL AND KILN_DYNAMIC_OPENCL)
  kiln_load_opencl_at_run_time(kiln-run)
endif()
if(KILN_PICTURES)
  pkg_check_modules(KILN_STB REQUIRED IMPORTED_TARGET stb)
  target_compile_definitions(kiln-run PRIVATE KILN_HAS_STB)
  target_link_libraries(kiln-run PRIVATE PkgConfig::KILN_STB)
endif()

configure_file(programs/kiln-figures/figures.py ${PROJECT_BINARY_DIR}/bin/kiln-figures COPYONLY)

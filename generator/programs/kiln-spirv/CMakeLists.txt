# glslang is found file by file: its own packages ask for a C++ compiler, or leave libraries out.
find_library(KILN_GLSLANG glslang DOC "glslang's main library; the rest of it is found from there")
set(found OFF)
if(KILN_GLSLANG)
  cmake_path(GET KILN_GLSLANG PARENT_PATH folder)
  find_path(headers glslang/Public/resource_limits_c.h
            HINTS ${folder}/../include ${folder}/../../include NO_DEFAULT_PATH NO_CACHE)
  if(headers)
    set(found ON)
  endif()
endif()
option(KILN_BUILD_SPIRV "Build kiln-spirv, which needs glslang 12 or later" ${found})
if(NOT KILN_BUILD_SPIRV)
  return()
elseif(NOT found)
  message(FATAL_ERROR "KILN_BUILD_SPIRV needs glslang 12 or later. Install it, or set KILN_GLSLANG "
                      "to its library.")
endif()

add_executable(kiln-spirv main.c)
set_target_properties(kiln-spirv PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
target_compile_definitions(kiln-spirv PRIVATE _XOPEN_SOURCE=700)
target_include_directories(kiln-spirv PRIVATE ${PROJECT_SOURCE_DIR}/generator)
target_include_directories(kiln-spirv SYSTEM PRIVATE ${headers})

# Each release has some of these. Users come before what they use.
set(parts glslang-default-resource-limits SPIRV glslang)
set(runtime)
if(KILN_GLSLANG MATCHES "\\.a$")
  list(APPEND parts MachineIndependent GenericCodeGen OGLCompiler OSDependent
                    SPIRV-Tools-opt SPIRV-Tools)
  find_library(runtime_found NAMES stdc++ libstdc++.so.6 c++
               HINTS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES} NO_CACHE REQUIRED)
  find_package(Threads REQUIRED)
  set(runtime ${runtime_found} Threads::Threads m)
endif()
foreach(part IN LISTS parts)
  find_library(path_of_${part} ${part} HINTS ${folder} NO_DEFAULT_PATH NO_CACHE)
  if(path_of_${part})
    target_link_libraries(kiln-spirv PRIVATE ${path_of_${part}})
  endif()
endforeach()
target_link_libraries(kiln-spirv PRIVATE ${runtime})

# kiln_add_shared_library(): generated libraries and the whole C API in one file, for other
# languages to load. See docs/bindings.md.
include_guard(GLOBAL)
cmake_policy(VERSION 3.21)

function(kiln_add_shared_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARIES")
  set(call "kiln_add_shared_library(${name})")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${call}: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT arg_LIBRARIES)
    message(FATAL_ERROR "${call}: LIBRARIES is required")
  elseif(MSVC)
    message(FATAL_ERROR "${call}: Microsoft's linker cannot export an archive; use MinGW")
  endif()
  foreach(library IN LISTS arg_LIBRARIES)
    if(NOT TARGET ${library})
      message(FATAL_ERROR "${call}: '${library}' is no target; make it with kiln_add_library first")
    endif()
  endforeach()

  # CMake wants a source, and this one keeps a shared runtime among the library's dependencies.
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.kiln/shared.c)
  file(CONFIGURE OUTPUT ${source} CONTENT "const char *kiln_error_message(void);
const char *(*const kiln_keep_runtime)(void) = kiln_error_message;\n")
  add_library(${name} SHARED ${source})
  if(APPLE)
    target_link_libraries(${name} PRIVATE -Wl,-all_load ${arg_LIBRARIES} Kiln::runtime)
  else()
    # By file, since CMake may name a target a second time, or after the closing flag.
    set(files ${arg_LIBRARIES} Kiln::runtime)
    list(TRANSFORM files REPLACE ".+" "$<TARGET_LINKER_FILE:\\0>")
    target_link_options(${name} PRIVATE
      LINKER:--whole-archive ${files} LINKER:--no-whole-archive)
    target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  endif()
endfunction()

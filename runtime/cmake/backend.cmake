# How the runtime and its back ends are compiled.
function(_kiln_compile_as_runtime objects)
  set(runtime ${PROJECT_SOURCE_DIR}/runtime)
  set_target_properties(${objects} PROPERTIES
    C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${objects} PUBLIC ${runtime}/include ${runtime}/src ${runtime}/backends)
  target_compile_definitions(${objects} PRIVATE
    _POSIX_C_SOURCE=200809L $<$<BOOL:${BUILD_SHARED_LIBS}>:KILN_BUILDING_SHARED>)
  target_link_libraries(${objects} PUBLIC Threads::Threads)
  # Nothing throws through the runtime, and the tables would add a fifth to its size.
  target_compile_options(${objects} PRIVATE
    "$<$<AND:$<CONFIG:MinSizeRel>,$<C_COMPILER_ID:GNU,Clang>,$<NOT:$<PLATFORM_ID:Windows>>>:-fno-asynchronous-unwind-tables;-fno-unwind-tables>")
  # GCC's -Os still spends bytes on speed.
  if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
    set(smaller -Oz -fno-move-loop-invariants -fno-caller-saves
                -fno-optimize-sibling-calls -fno-thread-jumps -fno-tree-dominator-opts
                -fno-expensive-optimizations -fno-tree-loop-im -fno-tree-sra
                -fno-tree-tail-merge -fno-guess-branch-probability)
    target_compile_options(${objects} PRIVATE "$<$<CONFIG:MinSizeRel>:${smaller}>")
  endif()
endfunction()

# kiln_add_backend(NAME HEADERS EGL/egl.h ...)
#
# Makes the option KILN_<NAME>, which is on where those headers are found. Then it makes Kiln::NAME
# from the C files of this folder and of ../shader, and kiln_NAME_objects for tests that see inside.
# Those files define kiln_NAME_register.
function(kiln_add_backend name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS")
  set(folders)
  set(missing)
  set(places)
  if(CMAKE_CROSSCOMPILING AND NOT CMAKE_SYSROOT AND NOT CMAKE_FIND_ROOT_PATH)
    # CMake would offer the host's /usr/include, and with it the host's C library.
    set(places PATHS ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES}
               NO_CMAKE_SYSTEM_PATH NO_SYSTEM_ENVIRONMENT_PATH)
  endif()
  foreach(header IN LISTS arg_HEADERS)
    string(MAKE_C_IDENTIFIER KILN_FOLDER_OF_${header} folder)
    find_path(${folder} ${header} HINTS ENV VULKAN_SDK PATH_SUFFIXES include ${places})
    mark_as_advanced(${folder})
    list(APPEND folders ${${folder}})
    if(NOT ${folder})
      list(APPEND missing ${header})
    endif()
  endforeach()
  string(TOUPPER KILN_${name} option)
  string(COMPARE EQUAL "${missing}" "" found)
  option(${option} "Build the back end Kiln::${name}" ${found})
  if(NOT ${option})
    return()
  elseif(missing)
    list(JOIN missing ", " missing)
    message(FATAL_ERROR "${option} needs headers that were not found: ${missing}")
  endif()

  set(target kiln_${name})
  file(GLOB sources CONFIGURE_DEPENDS *.c ${PROJECT_SOURCE_DIR}/runtime/backends/shader/*.c)
  add_library(${target}_objects OBJECT EXCLUDE_FROM_ALL ${sources})
  _kiln_compile_as_runtime(${target}_objects)
  target_compile_definitions(${target}_objects PRIVATE KILN_NO_OPENCL)
  target_include_directories(${target}_objects SYSTEM PUBLIC ${folders})
  target_link_libraries(${target}_objects PUBLIC ${CMAKE_DL_LIBS})

  add_library(${target}_hook OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/runtime/backends/hook.c)
  target_compile_definitions(${target}_hook PRIVATE
    KILN_REGISTER=${target}_register KILN_HOOK=${target}_hook)
  set_target_properties(${target}_hook PROPERTIES
    POSITION_INDEPENDENT_CODE ON EXPORT_NAME ${name}_hook)

  add_library(${target} $<TARGET_OBJECTS:${target}_objects>)
  add_library(Kiln::${name} ALIAS ${target})
  add_dependencies(${target} ${target}_hook)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name}
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    EXCLUDE_FROM_ALL $<NOT:$<BOOL:${KILN_INSTALL}>>)
  target_include_directories(${target} SYSTEM PUBLIC "$<BUILD_INTERFACE:${folders}>")
  target_link_libraries(${target} PUBLIC kiln_runtime PRIVATE Threads::Threads ${CMAKE_DL_LIBS}
    INTERFACE $<TARGET_OBJECTS:$<TARGET_NAME:${target}_hook>>)
  set_property(GLOBAL APPEND PROPERTY KILN_BACKENDS ${name})
endfunction()

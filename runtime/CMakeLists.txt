option(KILN_DYNAMIC_OPENCL "Load OpenCL at run time; the build needs only its headers" OFF)
include(backends/opencl/loader/loader.cmake)
if(KILN_DYNAMIC_OPENCL)
  find_package(OpenCL QUIET)
  if(NOT OpenCL_INCLUDE_DIR)
    message(FATAL_ERROR "OpenCL's headers were not found; install them, or set OpenCL_INCLUDE_DIR")
  endif()
else()
  find_package(OpenCL REQUIRED)
endif()
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
file(GLOB opencl_sources CONFIGURE_DEPENDS backends/opencl/*.c)
foreach(objects kiln_runtime_objects kiln_runtime_loading_objects)
  add_library(${objects} OBJECT EXCLUDE_FROM_ALL ${sources} ${opencl_sources})
  set_target_properties(${objects} PROPERTIES
    C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${objects} PUBLIC include src backends)
  target_include_directories(${objects} SYSTEM PUBLIC ${OpenCL_INCLUDE_DIR})
  target_compile_definitions(${objects} PRIVATE
    _POSIX_C_SOURCE=200809L $<$<BOOL:${BUILD_SHARED_LIBS}>:KILN_BUILDING_SHARED>)
  target_link_libraries(${objects} PUBLIC Threads::Threads)
  # Nothing throws through the runtime, and the tables would add a fifth to its size.
  target_compile_options(${objects} PRIVATE
    "$<$<AND:$<CONFIG:MinSizeRel>,$<C_COMPILER_ID:GNU,Clang>,$<NOT:$<PLATFORM_ID:Windows>>>:-fno-asynchronous-unwind-tables;-fno-unwind-tables>")
  # GCC's -Os still spends bytes on speed.
  if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
    target_compile_options(${objects} PRIVATE $<$<CONFIG:MinSizeRel>:-Oz>)
  endif()
endforeach()
kiln_load_opencl_at_run_time(kiln_runtime_loading_objects)
set_target_properties(kiln_runtime_loading_objects PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# The runtime with its private headers and with no OpenCL library, for programs that call no
# driver or bring a fake one.
add_library(kiln_runtime_internal STATIC)
target_link_libraries(kiln_runtime_internal PUBLIC kiln_runtime_objects)

if(KILN_DYNAMIC_OPENCL)
  add_library(kiln_runtime $<TARGET_OBJECTS:kiln_runtime_loading_objects>)
  target_include_directories(kiln_runtime SYSTEM PUBLIC $<BUILD_INTERFACE:${OpenCL_INCLUDE_DIR}>)
  target_link_libraries(kiln_runtime PRIVATE ${CMAKE_DL_LIBS})
else()
  add_library(kiln_runtime $<TARGET_OBJECTS:kiln_runtime_objects>)
  target_link_libraries(kiln_runtime PUBLIC OpenCL::OpenCL)
endif()
add_library(Kiln::runtime ALIAS kiln_runtime)
set_target_properties(kiln_runtime PROPERTIES OUTPUT_NAME kiln EXPORT_NAME runtime
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(kiln_runtime PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(kiln_runtime PRIVATE Threads::Threads)

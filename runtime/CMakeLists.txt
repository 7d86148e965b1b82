find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
if(NOT sources)
  set(sources ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
  file(CONFIGURE OUTPUT ${sources} CONTENT "typedef int empty;\n")
endif()

add_library(kiln_runtime_objects OBJECT ${sources})
set_target_properties(kiln_runtime_objects PROPERTIES
  C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
target_include_directories(kiln_runtime_objects PUBLIC include src)
target_include_directories(kiln_runtime_objects SYSTEM PUBLIC ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(kiln_runtime_objects PRIVATE
  _POSIX_C_SOURCE=200809L $<$<BOOL:${BUILD_SHARED_LIBS}>:KILN_BUILDING_SHARED>)
target_link_libraries(kiln_runtime_objects PUBLIC Threads::Threads)

# The runtime with its private headers and with no OpenCL library, for programs that call no
# driver or bring a fake one.
add_library(kiln_runtime_internal STATIC)
target_link_libraries(kiln_runtime_internal PUBLIC kiln_runtime_objects)

add_library(kiln_runtime $<TARGET_OBJECTS:kiln_runtime_objects>)
add_library(Kiln::runtime ALIAS kiln_runtime)
set_target_properties(kiln_runtime PROPERTIES OUTPUT_NAME kiln EXPORT_NAME runtime
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(kiln_runtime PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(kiln_runtime PUBLIC OpenCL::OpenCL PRIVATE Threads::Threads)

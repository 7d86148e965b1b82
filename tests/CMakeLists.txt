# Each folder is a suite. Tests with the label `quick` also run under the sanitizers.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM suites REPLACE "/.*" "")

find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(suite IN LISTS suites)
  add_subdirectory(${suite})
endforeach()

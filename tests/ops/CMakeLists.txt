if(NOT KILN_BUILD_GENERATOR OR CMAKE_CROSSCOMPILING OR KILN_SANITIZE)
  return() # Python loads the generator and the runtime into its own process.
endif()

set_target_properties(kiln_generator PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_library(kiln_test_bridge MODULE bridge.c)
target_link_libraries(kiln_test_bridge PRIVATE kiln_generator Kiln::runtime)

file(GLOB files CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/test_*.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE "^.*/test_(.*)\\.py$" "ops.\\1" name ${file})
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B ${file})
  set_tests_properties(${name} PROPERTIES
    SKIP_RETURN_CODE 77 ENVIRONMENT "KILN_TEST_BRIDGE=$<TARGET_FILE:kiln_test_bridge>")
endforeach()

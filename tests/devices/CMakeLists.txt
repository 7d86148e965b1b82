foreach(name describe pick)
  add_executable(test_devices_${name} test_${name}.c)
  target_link_libraries(test_devices_${name} PRIVATE kiln_runtime_internal kiln_fake_driver)
  add_test(NAME devices.${name} COMMAND test_devices_${name})
  set_tests_properties(devices.${name} PROPERTIES LABELS quick)
endforeach()

add_subdirectory(loader)

if(CMAKE_CROSSCOMPILING OR NOT TARGET kiln)
  return()
endif()

foreach(name classify renderers)
  add_test(NAME devices.${name}
           COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(devices.${name} PROPERTIES
    LABELS quick ENVIRONMENT "KILN=$<TARGET_FILE:kiln>")
endforeach()

# Objects come before any library, so these calls reach the fake driver however Kiln is built.
kiln_add_library(poses SPECS poses.yaml)
add_executable(test_devices_poses test_poses.c $<TARGET_OBJECTS:kiln_fake_driver>)
target_link_libraries(test_devices_poses PRIVATE poses kiln_runtime_objects kiln_fake_driver)
add_test(NAME devices.poses COMMAND test_devices_poses)
set_tests_properties(devices.poses PROPERTIES LABELS quick)

add_test(NAME devices.wide_sets COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}
  -DBUILD=${CMAKE_CURRENT_BINARY_DIR}/wide -DGENERATOR=${CMAKE_GENERATOR}
  -DCOMPILER=${CMAKE_C_COMPILER} -DPYTHON=${Python3_EXECUTABLE}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/wide_sets.cmake)
set_tests_properties(devices.wide_sets PROPERTIES LABELS slow)

if(KILN_SANITIZE)
  return() # These use the harness in ../ops, which loads Kiln into Python.
endif()

foreach(driver pocl intel oclgrind oclgrind_values)
  foreach(topic tensors types objects)
    add_test(NAME matrix.${topic}.${driver}
             COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tests/on_driver.py ${driver}
                     ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py)
    set_tests_properties(matrix.${topic}.${driver} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
      "KILN_TEST_BRIDGE=$<TARGET_FILE:kiln_test_bridge>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/ops")
  endforeach()
endforeach()

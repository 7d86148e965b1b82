if(KILN_SANITIZE)
  return() # These use the harness in ../ops, which loads Kiln into Python.
endif()

set(slow_drivers ${shader_drivers})
if(lavapipe IN_LIST shader_drivers)
  list(APPEND slow_drivers swiftshader)
endif()
foreach(driver pocl intel oclgrind oclgrind_values ${slow_drivers})
  foreach(topic tensors types objects)
    add_test(NAME matrix.${topic}.${driver}
             COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tests/on_driver.py ${driver}
                     ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py)
    set_tests_properties(matrix.${topic}.${driver} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
      "KILN_TEST_BRIDGE=$<TARGET_FILE:kiln_test_bridge>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/ops")
    if(driver IN_LIST slow_drivers)
      set_tests_properties(matrix.${topic}.${driver} PROPERTIES LABELS slow)
    endif()
  endforeach()
endforeach()

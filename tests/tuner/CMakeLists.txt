foreach(suite files search)
  add_test(NAME tuner.${suite}
    COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
  set_tests_properties(tuner.${suite} PROPERTIES LABELS quick ENVIRONMENT
    "KILN=$<TARGET_FILE:Kiln::kiln>;KILN_RUN=$<TARGET_FILE:Kiln::kiln-run>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
endforeach()

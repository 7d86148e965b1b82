foreach(suite compare kiln npy run weights pictures folders depfiles)
  add_test(NAME cli.${suite}
    COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
  set_tests_properties(cli.${suite} PROPERTIES LABELS quick ENVIRONMENT
    "KILN=$<TARGET_FILE:Kiln::kiln>;KILN_RUN=$<TARGET_FILE:Kiln::kiln-run>;KILN_PICTURES=$<BOOL:${KILN_PICTURES}>;KILN_ONNX=$<BOOL:${KILN_BUILD_ONNX}>")
endforeach()

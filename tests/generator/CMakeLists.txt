foreach(suite faults code limits output language powers costs sharing composition schema backends shaders)
  add_test(NAME generator.${suite}
    COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
  set(environment KILN=$<TARGET_FILE:Kiln::kiln> KILN_RUN=$<TARGET_FILE:Kiln::kiln-run>
      PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli CC=${CMAKE_C_COMPILER} KILN_SANITIZE=${KILN_SANITIZE})
  set_tests_properties(generator.${suite} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
endforeach()
set_tests_properties(generator.faults generator.code generator.output generator.backends
                     PROPERTIES LABELS quick)
if(TARGET kiln-spirv)
  set_tests_properties(generator.shaders PROPERTIES LABELS "slow;sweep" PROCESSORS 2)
else()
  set_tests_properties(generator.shaders PROPERTIES DISABLED ON)
endif()

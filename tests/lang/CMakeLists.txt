add_executable(lang_judge judge.c)
target_link_libraries(lang_judge PRIVATE kiln_generator)

function(add_lang_test name)
  add_test(NAME lang.${name}
    COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set(environment KILN_JUDGE=$<TARGET_FILE:lang_judge> ${ARGN})
  set_tests_properties(lang.${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
endfunction()

add_lang_test(rules)
set_tests_properties(lang.rules PROPERTIES LABELS quick)
if(NOT KILN_SANITIZE) # As for tests/ops, whose bridge gives the generated kernels.
  add_lang_test(oracle PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/ops
                KILN_TEST_BRIDGE=$<TARGET_FILE:kiln_test_bridge>)
endif()

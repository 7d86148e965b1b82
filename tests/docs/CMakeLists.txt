add_test(NAME docs.examples
  COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_manual.py)
set_tests_properties(docs.examples PROPERTIES ENVIRONMENT
  "KILN_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")

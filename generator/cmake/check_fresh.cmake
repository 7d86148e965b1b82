# Runs CHECK, a `kiln generate --check`, and says how to mend a FOLDER that fails it.
execute_process(COMMAND ${CHECK} RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "${FOLDER} does not match its specs. To refresh it, build the target:\n"
                      "  ${REFRESH}")
endif()

if(NOT TARGET Kiln::kiln-run OR KILN_SANITIZE OR NOT KILN_INSTALL)
  return()
endif()

# add_chat_test(NAME LABELS DRIVER SCRIPT [ARGUMENT]...)
function(add_chat_test name labels driver script)
  set(command ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  if(driver)
    list(PREPEND command ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tests/on_driver.py ${driver})
  endif()
  add_test(NAME chat.${name} COMMAND ${command})
  set_tests_properties(chat.${name} PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77 ENVIRONMENT
    "KILN_BUILD=${PROJECT_BINARY_DIR};KILN=$<TARGET_FILE:Kiln::kiln>;KILN_RUN=$<TARGET_FILE:Kiln::kiln-run>")
endfunction()

add_chat_test(conversation "" "" test_conversation.py)
add_chat_test(example slow intel test_example.py)
add_chat_test(versus_llama "slow;sweep" pocl versus_llama.py Q8_0 Q4_0 Q4_K_M)
foreach(driver IN LISTS shader_drivers)
  add_chat_test(versus_llama.${driver} "slow;sweep" ${driver}
                versus_llama.py Q8_0 Q4_0 Q4_K_M --tokens 16)
endforeach()

if(NOT TARGET kiln_onnx OR NOT TARGET Kiln::kiln-run)
  return()
endif()

execute_process(COMMAND ${Python3_EXECUTABLE} -c "import onnx" RESULT_VARIABLE missing ERROR_QUIET)
# add_onnx_test(NAME SCRIPT [ARGUMENT]...)
function(add_onnx_test name)
  set(command ${ARGN})
  if(missing AND NOT "$ENV{CI}" STREQUAL true)
    set(command -c "print('skipped: install python3-onnx')\nraise SystemExit(77)")
  endif()
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B ${command})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "KILN=$<TARGET_FILE:Kiln::kiln>;KILN_RUN=$<TARGET_FILE:Kiln::kiln-run>")
endfunction()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
foreach(script conformance test_attributes test_graphs test_halves test_refusals test_views)
  string(REPLACE test_ "" name onnx.${script})
  add_onnx_test(${name} ${here}/${script}.py)
endforeach()
add_onnx_test(onnx.sweep ${here}/sweep.py cosine)
add_onnx_test(onnx.sweep.f16 ${PROJECT_SOURCE_DIR}/tests/on_driver.py intel
              ${Python3_EXECUTABLE} -B ${here}/sweep.py --precision f16)
foreach(driver IN LISTS shader_drivers)
  add_onnx_test(onnx.conformance.${driver} ${PROJECT_SOURCE_DIR}/tests/on_driver.py ${driver}
                ${Python3_EXECUTABLE} -B ${here}/conformance.py)
  set_tests_properties(onnx.conformance.${driver} PROPERTIES LABELS slow)
endforeach()

if(KILN_SANITIZE OR NOT KILN_BUILD_GENERATOR)
  return() # These use the harness in ../ops, which loads Kiln into Python.
endif()

# Runs test_TOPIC.py on that driver, with the variables that follow.
function(add_glsl_test name topic driver)
  add_test(NAME glsl.${name}.${driver}
           COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tests/on_driver.py ${driver}
                   ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py)
  set(variables KILN=$<TARGET_FILE:Kiln::kiln> KILN_TEST_BRIDGE=$<TARGET_FILE:kiln_test_bridge>
                PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/ops ${ARGN})
  set_tests_properties(glsl.${name}.${driver} PROPERTIES SKIP_RETURN_CODE 77
                       ENVIRONMENT "${variables}")
endfunction()

set(backends gles vulkan)
set(drivers llvmpipe lavapipe)
foreach(backend driver IN ZIP_LISTS backends drivers)
  if(TARGET Kiln::${backend})
    add_glsl_test(random random ${driver})
    add_glsl_test(refusals refusals ${driver})
    foreach(topic builtins corners forms memory)
      add_glsl_test(${topic} ${topic} ${driver})
      set_tests_properties(glsl.${topic}.${driver} PROPERTIES LABELS slow)
    endforeach()
    add_glsl_test(random_sweep random ${driver} KILN_TEST_KERNELS=0:16)
    set_tests_properties(glsl.random_sweep.${driver} PROPERTIES LABELS "slow;sweep")
  endif()
endforeach()
if(TARGET Kiln::vulkan) # Unlike Mesa, it flushes denormals, and has faults of its own in loops.
  foreach(topic builtins corners)
    add_glsl_test(${topic} ${topic} swiftshader)
    set_tests_properties(glsl.${topic}.swiftshader PROPERTIES LABELS slow)
  endforeach()
endif()

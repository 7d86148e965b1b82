foreach(suite compare kiln npy run runs weights pictures folders depfiles)
  add_test(NAME cli.${suite}
    COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
  set_tests_properties(cli.${suite} PROPERTIES LABELS quick ENVIRONMENT
    "KILN=$<TARGET_FILE:Kiln::kiln>;KILN_RUN=$<TARGET_FILE:Kiln::kiln-run>;KILN_PICTURES=$<BOOL:${KILN_PICTURES}>;KILN_ONNX=$<BOOL:${KILN_BUILD_ONNX}>")
endforeach()

function(add_backend_test backend driver)
  add_test(NAME cli.${backend} COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tests/on_driver.py
    ${driver} ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_backends.py)
  set_tests_properties(cli.${backend} PROPERTIES LABELS slow SKIP_RETURN_CODE 77
    ENVIRONMENT "KILN_RUN=$<TARGET_FILE:Kiln::kiln-run>")
endfunction()
if(TARGET Kiln::gles)
  add_backend_test(gles llvmpipe)
endif()
if(TARGET Kiln::vulkan AND TARGET kiln-spirv)
  add_backend_test(vulkan lavapipe)
endif()

if(KILN_SANITIZE OR NOT KILN_INSTALL)
  return() # A consumer links the installed runtime with no sanitizer.
endif()

foreach(suite installed binding rebuilds sources cross bootstrap)
  add_test(NAME consumers.${suite}
    COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
  set_tests_properties(consumers.${suite} PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "KILN_BUILD=${PROJECT_BINARY_DIR};KILN=$<TARGET_FILE:Kiln::kiln>")
endforeach()
set_tests_properties(consumers.rebuilds consumers.sources consumers.cross PROPERTIES LABELS slow)

if(KILN_BUILD_ONNX)
  add_test(NAME consumers.camera
    COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_camera.py)
  set_tests_properties(consumers.camera PROPERTIES LABELS slow SKIP_RETURN_CODE 77
    ENVIRONMENT KILN_BUILD=${PROJECT_BINARY_DIR})
endif()

set(backends gles vulkan)
set(drivers llvmpipe lavapipe)
foreach(backend driver IN ZIP_LISTS backends drivers)
  if(TARGET Kiln::${backend})
    add_test(NAME consumers.${backend} COMMAND ${Python3_EXECUTABLE}
      ${PROJECT_SOURCE_DIR}/tests/on_driver.py ${driver}
      ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_backend.py)
    set_tests_properties(consumers.${backend} PROPERTIES LABELS slow SKIP_RETURN_CODE 77
      ENVIRONMENT KILN_BUILD=${PROJECT_BINARY_DIR})
  endif()
  if(TARGET Kiln::${backend} AND (TARGET kiln-spirv OR backend STREQUAL gles))
    add_test(NAME consumers.${backend}_example COMMAND ${Python3_EXECUTABLE}
      ${PROJECT_SOURCE_DIR}/tests/on_driver.py ${driver}
      ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_example.py)
    set_tests_properties(consumers.${backend}_example PROPERTIES LABELS slow SKIP_RETURN_CODE 77
      ENVIRONMENT KILN_BUILD=${PROJECT_BINARY_DIR})
  endif()
endforeach()

if(TARGET Kiln::gles AND TARGET Kiln::vulkan AND TARGET kiln-spirv)
  add_test(NAME consumers.libraries
    COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_libraries.py)
  set_tests_properties(consumers.libraries PROPERTIES LABELS slow
    ENVIRONMENT "KILN_BUILD=${PROJECT_BINARY_DIR};KILN_BUILD_ONNX=$<BOOL:${KILN_BUILD_ONNX}>")
endif()

add_test(NAME consumers.std_is_fresh
  COMMAND ${CMAKE_COMMAND} "-DCHECK=${KILN_STD_COMMAND};--check" -DFOLDER=generated/
          -DREFRESH=kiln_std_refresh -P ${PROJECT_SOURCE_DIR}/generator/cmake/check_fresh.cmake)

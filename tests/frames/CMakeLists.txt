if(NOT TARGET Kiln::kiln OR NOT UNIX)
  return()
endif()

kiln_add_library(f SPECS ops.yaml std/resize std/neg std/nv12_to_rgb std/gaussian_blur
  BACKENDS opencl ${shader_backends}
  CLASSES generic PRECISIONS f32 mixed STORAGES dense single_image2d TYPES FLT)

foreach(name moves pictures)
  add_executable(frames_${name} ${name}.c context.c)
  target_link_libraries(frames_${name} PRIVATE f m)
  foreach(driver pocl intel oclgrind ${shader_drivers})
    add_test(NAME frames.${name}.${driver} COMMAND ${Python3_EXECUTABLE}
      ${PROJECT_SOURCE_DIR}/tests/on_driver.py ${driver} $<TARGET_FILE:frames_${name}>)
    set_tests_properties(frames.${name}.${driver} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endforeach()
# The leak checker crashes at times on the thread-local storage of PoCL's libraries.
set_tests_properties(frames.moves.pocl PROPERTIES
  LABELS quick ENVIRONMENT ASAN_OPTIONS=intercept_tls_get_addr=0)
list(TRANSFORM shader_drivers PREPEND frames.pictures. OUTPUT_VARIABLE on_shaders)
set_tests_properties(frames.moves.intel frames.moves.oclgrind frames.pictures.intel
  frames.pictures.pocl ${on_shaders} PROPERTIES LABELS slow)

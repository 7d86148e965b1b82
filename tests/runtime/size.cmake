# Builds the runtime with BACKEND alone, at MinSizeRel in BUILD, and holds its code and data to 110 KiB.
# The headers of the other back ends are hidden behind ones that do not compile.
set(limit 112640)
set(opencl_headers CL/cl.h)
set(gles_headers EGL/egl.h GLES3/gl3.h GLES3/gl31.h GLES3/gl32.h)
set(vulkan_headers vulkan/vulkan.h vulkan/vulkan_core.h)
set(options)
foreach(backend opencl gles vulkan)
  string(TOUPPER ${backend} option)
  string(COMPARE EQUAL ${backend} ${BACKEND} wanted)
  list(APPEND options -DKILN_${option}=${wanted})
  if(NOT wanted)
    foreach(header IN LISTS ${backend}_headers)
      file(CONFIGURE OUTPUT ${BUILD}/hidden/${header} CONTENT "#error Not for ${BACKEND}\n")
    endforeach()
  endif()
endforeach()
set(targets kiln_runtime)
if(NOT BACKEND STREQUAL opencl)
  list(APPEND targets kiln_${BACKEND})
endif()

execute_process(COMMAND_ERROR_IS_FATAL ANY OUTPUT_QUIET
  COMMAND ${CMAKE_COMMAND} -S ${SOURCE} -B ${BUILD} -G ${GENERATOR} -DCMAKE_C_COMPILER=${COMPILER}
          -DCMAKE_BUILD_TYPE=MinSizeRel -DBUILD_TESTING=OFF -DKILN_BUILD_GENERATOR=OFF ${options}
          "-DCMAKE_C_FLAGS=-I\"${BUILD}/hidden\"" --no-warn-unused-cli)
execute_process(RESULT_VARIABLE failed OUTPUT_VARIABLE said
  COMMAND ${CMAKE_COMMAND} --build ${BUILD} --target ${targets})
if(failed)
  message(FATAL_ERROR "The runtime does not build with ${BACKEND} alone:\n${said}")
endif()
file(GLOB_RECURSE archives ${BUILD}/libkiln.a ${BUILD}/libkiln_${BACKEND}.a)
execute_process(COMMAND_ERROR_IS_FATAL ANY OUTPUT_VARIABLE table COMMAND ${SIZE} --totals ${archives})
string(REGEX MATCH "([0-9]+)[ \t]+[0-9a-f]+[ \t]+\\(TOTALS\\)" totals "${table}")
if(NOT CMAKE_MATCH_1 GREATER 0 OR CMAKE_MATCH_1 GREATER limit)
  message(FATAL_ERROR "The runtime with ${BACKEND} must stay within ${limit} bytes:\n${table}")
endif()
message(STATUS "The runtime with ${BACKEND} has ${CMAKE_MATCH_1} bytes of code and data")

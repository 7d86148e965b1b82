# Builds the runtime alone at MinSizeRel in BUILD, and holds its code and data under 64 KiB.
execute_process(COMMAND_ERROR_IS_FATAL ANY OUTPUT_QUIET
  COMMAND ${CMAKE_COMMAND} -S ${SOURCE} -B ${BUILD} -G ${GENERATOR} -DCMAKE_C_COMPILER=${COMPILER}
          -DCMAKE_BUILD_TYPE=MinSizeRel -DBUILD_TESTING=OFF -DKILN_BUILD_GENERATOR=OFF)
execute_process(COMMAND_ERROR_IS_FATAL ANY OUTPUT_QUIET
  COMMAND ${CMAKE_COMMAND} --build ${BUILD} --target kiln_runtime)
file(GLOB_RECURSE archive ${BUILD}/libkiln.a)
execute_process(COMMAND_ERROR_IS_FATAL ANY OUTPUT_VARIABLE table COMMAND ${SIZE} --totals ${archive})
string(REGEX MATCH "([0-9]+)[ \t]+[0-9a-f]+[ \t]+\\(TOTALS\\)" totals "${table}")
if(NOT CMAKE_MATCH_1 GREATER 0 OR NOT CMAKE_MATCH_1 LESS 65536)
  message(FATAL_ERROR "The runtime must stay under 65536 bytes:\n${table}")
endif()
message(STATUS "The runtime has ${CMAKE_MATCH_1} bytes of code and data")

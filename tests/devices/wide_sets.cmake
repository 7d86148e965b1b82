# Builds the generator and the runtime in BUILD with spare names that fill the lists of features and
# quirks to 64, so that the real ones lie past bit 31. Every choice must then be as it was.
file(READ ${SOURCE}/runtime/include/kiln_types.h header)
# Pipelines put fp16, the first feature, straight into their variants. So it stays where it is.
set(first_FEATURE "X(KILN_FEATURE_FP64,")
set(first_QUIRK "X(KILN_QUIRK_SLOW_BORDER_SAMPLER,")
foreach(list FEATURE QUIRK)
  string(REGEX MATCHALL "X\\(KILN_${list}_" members "${header}")
  list(LENGTH members count)
  set(spares "")
  foreach(number RANGE ${count} 63)
    string(APPEND spares "X(KILN_${list}_SPARE${number}, \"spare${number}\") ")
  endforeach()
  string(REPLACE "${first_${list}}" "${spares}${first_${list}}" header "${header}")
  string(APPEND header "_Static_assert(KILN_${list}_END == 64, \"the list is full\");\n")
endforeach()
file(WRITE ${BUILD}/types.new "${header}")
file(COPY_FILE ${BUILD}/types.new ${BUILD}/types.h ONLY_IF_DIFFERENT)

# Its include guard keeps the real header out.
execute_process(COMMAND_ERROR_IS_FATAL ANY OUTPUT_QUIET
  COMMAND ${CMAKE_COMMAND} -S ${SOURCE} -B ${BUILD} -G ${GENERATOR} -DCMAKE_C_COMPILER=${COMPILER}
          "-DCMAKE_C_FLAGS=-include \"${BUILD}/types.h\"" -DCMAKE_BUILD_TYPE=None -DKILN_WERROR=ON
          -DKILN_BUILD_ONNX=OFF -DPython3_EXECUTABLE=${PYTHON})
execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND ${CMAKE_COMMAND} --build ${BUILD} --parallel 2 --target test_devices_poses)
execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND ${CMAKE_CTEST_COMMAND} --test-dir ${BUILD} --output-on-failure --no-tests=error
          -R "^devices[.](poses|classify)$")

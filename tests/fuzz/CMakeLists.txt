# With the `fuzz` preset these link libFuzzer. Elsewhere a seeded mutator drives them, briefly.
set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
add_test(NAME fuzz.seeds
  COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/seeds.py ${seeds})
set_tests_properties(fuzz.seeds PROPERTIES FIXTURES_SETUP fuzz_seeds LABELS quick)

function(add_fuzz_target name runs)
  add_executable(fuzz_${name} ${name}.c fuzz.c)
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN} kiln_generator)
  if(KILN_SANITIZE MATCHES fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    set(arguments -max_total_time=600 -timeout=30 -close_fd_mask=2 -max_len=8192)
  else()
    target_sources(fuzz_${name} PRIVATE seeded.c)
    set(arguments ${runs})
  endif()
  add_test(NAME fuzz.${name} COMMAND fuzz_${name} ${seeds}/${name} ${arguments})
  set_tests_properties(fuzz.${name} PROPERTIES
    FIXTURES_REQUIRED fuzz_seeds LABELS quick SKIP_RETURN_CODE 77)
endfunction()

add_fuzz_target(lexer 2000)
add_fuzz_target(expression 5000)
add_fuzz_target(spec 300)
add_fuzz_target(npy 3000 kiln_cli)
add_fuzz_target(cache 3000 kiln_runtime_internal)
if(TARGET kiln_onnx)
  add_fuzz_target(onnx 100 kiln_onnx)
endif()

if(NOT TARGET Kiln::kiln-run OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(on_driver ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tests/on_driver.py)
set(python ${Python3_EXECUTABLE} -B)

# add_gguf_test(NAME LABELS COMMAND...)
function(add_gguf_test name labels)
  add_test(NAME gguf.${name} COMMAND ${ARGN})
  set(variables KILN=$<TARGET_FILE:Kiln::kiln> KILN_RUN=$<TARGET_FILE:Kiln::kiln-run>
                KILN_SANITIZE=${KILN_SANITIZE})
  set_tests_properties(gguf.${name} PROPERTIES
    SKIP_RETURN_CODE 77 LABELS "${labels}" ENVIRONMENT "${variables}")
endfunction()

add_gguf_test(import "" ${python} ${here}/test_import.py)
add_gguf_test(cmake slow ${python} ${here}/test_cmake.py)
add_gguf_test(weights slow ${python} ${here}/test_logits.py Weights)

# Compiling a model takes seconds, so outside a sweep each driver has one architecture.
set(intel_case test_qwen3_in_the_formats_of_q4_k_m)
set(llvmpipe_case test_qwen2)
set(lavapipe_case test_llama)
foreach(driver intel ${shader_drivers})
  set(command ${on_driver} ${driver} ${python} ${here}/test_logits.py)
  add_gguf_test(logits.${driver} slow ${command} Logits.${${driver}_case})
  add_gguf_test(logits.${driver}.all "slow;sweep" ${command})
endforeach()

set(sample ${PROJECT_SOURCE_DIR}/tests/frozen/v6)
list(JOIN shader_backends , others)
if(others)
  add_gguf_test(every_class "" $<TARGET_FILE:Kiln::kiln> generate ${sample}/model.yaml --name all
                --backends opencl,${others} --out ${CMAKE_CURRENT_BINARY_DIR}/every_class)
endif()

add_compile_definitions(WEIGHTS_PATH="${sample}/model.gguf")
include_directories(../runtime ../ranges)

kiln_add_library(lm SPECS ${sample}/model.gguf CONTEXT 5000 CLASSES nvidia adreno mali cpu
                 PRECISIONS f32 STORAGES dense)
set_target_properties(lm PROPERTIES LINK_LIBRARIES t INTERFACE_LINK_LIBRARIES t)
add_executable(gguf_calls calls.c)
target_link_libraries(gguf_calls PRIVATE
  runtime_helpers lm kiln_runtime_internal kiln_fake_driver Threads::Threads)
add_gguf_test(calls quick gguf_calls)

kiln_add_library(old SPECS ${sample}/model.yaml CLASSES generic PRECISIONS f32 STORAGES dense)
add_executable(gguf_results results.c)
target_link_libraries(gguf_results PRIVATE old m)
add_gguf_test(results slow ${on_driver} intel $<TARGET_FILE:gguf_results>)

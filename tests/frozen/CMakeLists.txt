# What users of each version have on disk. Nothing under vN/ is ever edited or regenerated: a later
# release must work with it as it is. Each program runs on the tables as they were, and as made anew.
# A version holds only what it added.

# Tests vN/consumer.c, given ARGN, on the library `name`: as pregenerated, and as already added.
function(add_frozen_tests version name)
  add_library(${name}_tables STATIC ${version}/generated/${name}.c)
  target_include_directories(${name}_tables PUBLIC ${version}/generated)
  target_link_libraries(${name}_tables PUBLIC Kiln::runtime)
  foreach(library ${name}_tables ${name})
    add_executable(${library}_${version} ${version}/consumer.c)
    target_link_libraries(${library}_${version} PRIVATE ${library})
    add_test(NAME frozen.${version}.${library} COMMAND ${library}_${version} ${ARGN})
  endforeach()
endfunction()

kiln_add_library(frozen SPECS v1/specs.yaml v1/model.yaml std/add CLASSES generic
                 PRECISIONS f32 STORAGES dense image2d INCLUDE v1/include TUNING v1/tuning.yaml)
add_frozen_tests(v1 frozen ${CMAKE_CURRENT_SOURCE_DIR}/v1/model.safetensors)

kiln_add_library(frozen2 SPECS v2/specs.yaml CLASSES generic PRECISIONS f32 STORAGES dense)
add_frozen_tests(v2 frozen2)

kiln_add_library(frozen4 SPECS v4/specs.yaml CLASSES generic PRECISIONS f32 STORAGES dense)
add_frozen_tests(v4 frozen4)

kiln_add_library(frozen5 SPECS v5/specs.yaml CLASSES generic PRECISIONS f32 STORAGES dense)
add_frozen_tests(v5 frozen5)

# tests/gguf runs its model.yaml.
kiln_add_library(frozen6 SPECS v6/specs.yaml CLASSES generic PRECISIONS f32 STORAGES dense)
add_frozen_tests(v6 frozen6 ${CMAKE_CURRENT_SOURCE_DIR}/v6/model.gguf)

# Its consumer takes the name of a back end.
add_library(frozen3_tables STATIC v3/generated/frozen3.c)
target_include_directories(frozen3_tables PUBLIC v3/generated)
target_link_libraries(frozen3_tables PUBLIC Kiln::runtime
                      $<TARGET_NAME_IF_EXISTS:Kiln::gles> $<TARGET_NAME_IF_EXISTS:Kiln::vulkan>)
set(drivers pocl ${shader_drivers})
set(backends opencl ${shader_backends})
kiln_add_library(frozen3 SPECS v3/specs.yaml BACKENDS ${backends} CLASSES generic PRECISIONS f32
                 STORAGES dense image2d TUNING v3/tuning.yaml)
foreach(library frozen3_tables frozen3)
  add_executable(${library}_v3 v3/consumer.c)
  target_link_libraries(${library}_v3 PRIVATE ${library})
  foreach(backend driver IN ZIP_LISTS backends drivers)
    add_test(NAME frozen.v3.${library}.${backend}
             COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tests/on_driver.py ${driver}
                     $<TARGET_FILE:${library}_v3> ${backend})
    set_tests_properties(frozen.v3.${library}.${backend} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endforeach()

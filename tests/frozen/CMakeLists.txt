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

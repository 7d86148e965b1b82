# What version 1 users have on disk. Nothing under v1/ is ever edited or regenerated: a later release
# must work with it as it is. The program runs on the tables as they were, and as made anew.
set(v1 ${CMAKE_CURRENT_SOURCE_DIR}/v1)

add_library(frozen_tables STATIC v1/generated/frozen.c)
target_include_directories(frozen_tables PUBLIC v1/generated)
target_link_libraries(frozen_tables PUBLIC Kiln::runtime)

kiln_add_library(frozen SPECS v1/specs.yaml v1/model.yaml std/add CLASSES generic
                 PRECISIONS f32 STORAGES dense image2d INCLUDE v1/include TUNING v1/tuning.yaml)

foreach(library frozen_tables frozen)
  add_executable(${library}_v1 v1/consumer.c)
  target_link_libraries(${library}_v1 PRIVATE ${library})
  add_test(NAME frozen.v1.${library} COMMAND ${library}_v1 ${v1}/model.safetensors)
endforeach()

set(objects)
foreach(target kiln_runtime_objects kiln_gles_objects kiln_vulkan_objects kiln_renderers
               kiln_generator kiln_arrays kiln_cli kiln_import kiln_onnx kiln kiln-run)
  if(TARGET ${target})
    string(APPEND objects "$<JOIN:$<TARGET_OBJECTS:${target}>,\n>\n")
  endif()
endforeach()
set(listing ${CMAKE_CURRENT_BINARY_DIR}/objects-$<CONFIG>.txt)
file(GENERATE OUTPUT ${listing} CONTENT "${objects}")

add_test(NAME layers.tree COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_tree.py
                                  ${PROJECT_BINARY_DIR} ${listing})
add_test(NAME layers.rules COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_rules.py)
set_tests_properties(layers.tree layers.rules PROPERTIES
  LABELS quick ENVIRONMENT "CC=${CMAKE_C_COMPILER};NM=${CMAKE_NM}")

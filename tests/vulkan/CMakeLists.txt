find_library(KILN_TEST_VULKAN vulkan)
if(NOT TARGET Kiln::vulkan OR NOT KILN_TEST_VULKAN
   OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  message(STATUS "The tests of Vulkan are left out: they need its loader on 64-bit Linux")
  return()
endif()
add_compile_definitions(_POSIX_C_SOURCE=200809L KILN_NO_OPENCL)

add_library(vulkan_spy SHARED spy.c)
target_include_directories(vulkan_spy SYSTEM PUBLIC
  $<TARGET_PROPERTY:kiln_vulkan_objects,INCLUDE_DIRECTORIES>)
target_link_libraries(vulkan_spy PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
add_library(vulkan_helpers OBJECT helpers.c)
target_link_libraries(vulkan_helpers PUBLIC vulkan_spy)

# Runs a command on that driver, under the validation layers. Kiln loads `library`.
function(add_vulkan_test name driver library)
  add_test(NAME vulkan.${name}
    COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tests/on_driver.py ${driver} ${ARGN})
  set_tests_properties(vulkan.${name} PROPERTIES
    SKIP_RETURN_CODE 77 TIMEOUT 600 ENVIRONMENT KILN_VULKAN_LIBRARY=${library})
endfunction()

# Builds vulkan_NAME from NAME.c and these libraries, and tests it on both drivers.
function(add_vulkan_program name)
  add_executable(vulkan_${name} ${name}.c)
  target_link_libraries(vulkan_${name} PRIVATE ${ARGN} vulkan_helpers)
  foreach(driver lavapipe swiftshader)
    add_vulkan_test(${name}.${driver} ${driver} $<TARGET_FILE:vulkan_spy>
      $<TARGET_FILE:vulkan_${name}>)
  endforeach()
  set_tests_properties(vulkan.${name}.swiftshader PROPERTIES LABELS slow)
endfunction()

add_vulkan_program(devices Kiln::vulkan)
add_vulkan_test(no_library lavapipe absent.so $<TARGET_FILE:vulkan_devices> "no Vulkan library")
add_vulkan_test(wrong_library lavapipe libm.so.6 $<TARGET_FILE:vulkan_devices> "no Vulkan library")
add_vulkan_test(no_driver lavapipe "" ${CMAKE_COMMAND} -E env VK_ICD_FILENAMES=absent.json
  $<TARGET_FILE:vulkan_devices> "no Vulkan driver")
add_vulkan_program(memory Kiln::vulkan)

kiln_add_library(v SPECS ops.yaml BACKENDS vulkan CLASSES generic PRECISIONS f32
  STORAGES dense buffer image_buffer image2d image2d_array image3d)
# Each test brings the runtime that it wants.
set_target_properties(v PROPERTIES LINK_LIBRARIES "" INTERFACE_LINK_LIBRARIES "")
target_include_directories(v PUBLIC ${PROJECT_SOURCE_DIR}/runtime/include)
add_vulkan_program(replay v Kiln::vulkan)
add_vulkan_program(programs v Kiln::vulkan)

# The loader comes before the spy, so that a test's own calls go to it.
add_library(vulkan_host STATIC host.c)
target_include_directories(vulkan_host SYSTEM PRIVATE
  $<TARGET_PROPERTY:kiln_vulkan_objects,INCLUDE_DIRECTORIES>)
target_link_libraries(vulkan_host PUBLIC ${KILN_TEST_VULKAN})
add_vulkan_program(adoption v Kiln::vulkan vulkan_host)

add_library(vulkan_watched STATIC $<TARGET_PROPERTY:kiln_vulkan_objects,SOURCES>)
target_include_directories(vulkan_watched PRIVATE
  $<TARGET_PROPERTY:kiln_vulkan_objects,INCLUDE_DIRECTORIES>)
target_compile_definitions(vulkan_watched PRIVATE
  $<TARGET_PROPERTY:runtime_watched,COMPILE_DEFINITIONS>)
set_target_properties(vulkan_watched PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_vulkan_program(failures v vulkan_watched runtime_watched runtime_heap kiln_fake_driver vulkan_host)
set_tests_properties(vulkan.failures.lavapipe vulkan.failures.swiftshader
                     PROPERTIES LABELS "slow;sweep")

if(TARGET kiln_test_bridge AND TARGET kiln-spirv)
  # A second kiln-spirv, from the glslang that .ci/install puts beside the new lavapipe.
  find_library(KILN_TEST_NEW_GLSLANG glslang PATHS ENV KILN_NEW_LAVAPIPE /opt/kiln/lavapipe
               PATH_SUFFIXES lib NO_DEFAULT_PATH)
  set(variables KILN=$<TARGET_FILE:Kiln::kiln> KILN_TEST_BRIDGE=$<TARGET_FILE:kiln_test_bridge>
                PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/ops)
  if(KILN_TEST_NEW_GLSLANG)
    cmake_path(GET KILN_TEST_NEW_GLSLANG PARENT_PATH folder)
    add_executable(new_spirv ${PROJECT_SOURCE_DIR}/generator/programs/kiln-spirv/main.c)
    set_target_properties(new_spirv PROPERTIES OUTPUT_NAME kiln-spirv EXPORT_COMPILE_COMMANDS OFF
                          RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/new)
    target_include_directories(new_spirv PRIVATE ${PROJECT_SOURCE_DIR}/generator)
    target_include_directories(new_spirv SYSTEM PRIVATE ${folder}/../include)
    target_link_libraries(new_spirv PRIVATE
      ${KILN_TEST_NEW_GLSLANG} ${folder}/libglslang-default-resource-limits.so)
    list(APPEND variables KILN_TEST_SPIRV=$<TARGET_FILE_DIR:new_spirv>)
  endif()
  # Runs those cases of test_matrices.py.
  function(add_matrix_test name driver)
    add_vulkan_test(matrices.${name} ${driver} ""
      ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_matrices.py ${ARGN})
    set_tests_properties(vulkan.matrices.${name} PROPERTIES ENVIRONMENT "${variables}" LABELS slow)
  endfunction()
  add_matrix_test(products new_lavapipe Products)
  add_matrix_test(fallback lavapipe Fallback)
  add_matrix_test(build lavapipe Build)
  add_vulkan_test(matrices.core new_lavapipe ""
    ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/tests/ops/test_desktop.py Matrices)
  add_vulkan_test(matrices.blocks new_lavapipe ""
    ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/tests/ops/test_blocks.py Matrices)
  set_tests_properties(vulkan.matrices.blocks PROPERTIES ENVIRONMENT "${variables}" LABELS "slow;sweep")
  set_tests_properties(vulkan.matrices.core PROPERTIES ENVIRONMENT "${variables}" LABELS slow)
endif()

# The layers and the driver leak by themselves. Kiln's own blocks are counted in `failures`.
foreach(name memory replay programs adoption)
  set_tests_properties(vulkan.${name}.lavapipe PROPERTIES LABELS quick)
  set_property(TEST vulkan.${name}.lavapipe APPEND PROPERTY
    ENVIRONMENT ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0)
endforeach()

if(NOT KILN_BUILD_GENERATOR OR CMAKE_CROSSCOMPILING OR KILN_SANITIZE)
  return() # Python loads the generator and the runtime into its own process.
endif()

set_target_properties(kiln_generator PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_library(kiln_test_bridge MODULE bridge.c)
target_link_libraries(kiln_test_bridge PRIVATE kiln_generator Kiln::runtime
                      $<TARGET_NAME_IF_EXISTS:Kiln::gles> $<TARGET_NAME_IF_EXISTS:Kiln::vulkan>)

# Runs test_FILE.py, or the cases of it that follow, with CONFIG as KILN_TEST_CONFIG.
function(add_op_test name file)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "DRIVER;CONFIG" "")
  set(command ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${file}.py)
  if(arg_DRIVER)
    list(PREPEND command
         ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tests/on_driver.py ${arg_DRIVER})
  endif()
  add_test(NAME ops.${name} COMMAND ${command} ${arg_UNPARSED_ARGUMENTS})
  set_tests_properties(ops.${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "KILN_TEST_BRIDGE=$<TARGET_FILE:kiln_test_bridge>;KILN_TEST_CONFIG=${arg_CONFIG}")
endfunction()

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
list(TRANSFORM files REPLACE "^test_(.*)\\.py$" "\\1")
list(REMOVE_ITEM files composition sizes cpu desktop fourier functions sample select subgroups views)
# PoCL takes a second or more to build a kernel. So the longest files run these cases first, and
# run whole among the slow tests.
set(first_of_conv Conv2d.test_every_variant Conv2d.test_refusals Depthwise.test_every_variant
                  Winograd.test_conv2d_takes_it_for_large_layers)
set(first_of_matmul Matmul.test_every_variant Matmul.test_ragged_sizes Matmul.test_refusals
                    Int8.test_every_variant FullyConnected.test_every_rank_without_bias)
set(first_of_normalize Softmax.test_every_axis Norms.test_layer_norm_in_every_variant
                       Norms.test_group_norm)
set(first_of_nvidia Matmul)
set(first_of_pipelines Fusion)
set(first_of_precision Floats Numbers)
set(first_of_quantized FullyConnected.test_sums_do_not_saturate FullyConnected.test_refusals
                       Conv.test_refusals Blockwise.test_refusals)
set(first_of_reduce Reduce.test_every_variant Reduce.test_every_set_of_axes Reduce.test_refusals
                    Extremes.test_long_lines_and_long_indices Cumsum.test_every_variant)
foreach(file IN LISTS files)
  add_op_test(${file} ${file} ${first_of_${file}})
  if(first_of_${file})
    add_op_test(${file}.all ${file})
    set_tests_properties(ops.${file}.all PROPERTIES LABELS slow)
  endif()
endforeach()
# CI runs more of these only on drivers that build kernels faster.
foreach(file conv normalize nvidia precision quantized reduce)
  set_tests_properties(ops.${file}.all PROPERTIES LABELS "slow;sweep")
endforeach()
add_op_test(conv.intel conv Conv2d.test_geometry Conv2d.test_groups Conv2d.test_views_and_no_bias
            Conv2d.test_empty_axes Blocks.test_adreno Blocks.test_mali Transposed Conv3d Fusion DRIVER intel)
set_tests_properties(ops.conv.intel PROPERTIES LABELS slow)

set(core Reductions.test_sums Normalizations.test_softmax Transposes.test_every_permutation)
add_op_test(cpu cpu ${core} Transposes.test_several_tiles)
add_op_test(cpu.oclgrind cpu ${core} DRIVER oclgrind)
add_op_test(cpu.all cpu)
add_op_test(cpu.intel cpu DRIVER intel)
set_tests_properties(ops.cpu ops.cpu.oclgrind PROPERTIES LABELS slow)
set_tests_properties(ops.cpu.all ops.cpu.intel PROPERTIES LABELS "slow;sweep")

add_op_test(desktop desktop Choice)
add_op_test(desktop.intel desktop Tiles DRIVER intel)
set_tests_properties(ops.desktop.intel PROPERTIES LABELS slow)
foreach(driver IN LISTS shader_drivers ITEMS oclgrind)
  add_op_test(desktop.${driver} desktop Tiles DRIVER ${driver})
  set_tests_properties(ops.desktop.${driver} PROPERTIES LABELS "slow;sweep")
endforeach()
set(choice OtherHardware.test_generic_takes_tiles_only_with_enough_local_memory)
add_op_test(matmul.roomy matmul ${choice} DRIVER oclgrind)
add_op_test(matmul.cramped matmul ${choice} DRIVER oclgrind)
set_property(TEST ops.matmul.cramped APPEND PROPERTY ENVIRONMENT OCLGRIND_LOCAL_MEM_SIZE=30000)

add_op_test(functions functions Sample Gelu Fused)
add_op_test(functions.more functions Others)
set_tests_properties(ops.functions.more PROPERTIES LABELS slow)
foreach(name exp expm1 log tanh erf)
  add_op_test(functions.every_${name} functions Every.test_${name})
  set_tests_properties(ops.functions.every_${name} PROPERTIES LABELS "slow;sweep")
endforeach()

add_op_test(views views Spared.test_a_skip_is_written_into_its_join_and_read_from_there
            Kept.test_such_an_op_does_not_write_a_part_through_a_fused_step)
add_op_test(views.spared views Spared)
add_op_test(views.random views Layers Random)
set_tests_properties(ops.views.spared PROPERTIES LABELS slow)
set_tests_properties(ops.views.random PROPERTIES LABELS "slow;sweep")
set_property(TEST ops.views.random APPEND PROPERTY ENVIRONMENT KILN_TEST_ALL=1)
set(views_on_llvmpipe Kept Random Spared.test_halves_of_two_producers_share_words)
set(views_on_lavapipe Spared.test_a_skip_is_written_into_its_join_and_read_from_there
                      Spared.test_halves_of_two_producers_share_words)

add_op_test(sizes sizes DRIVER intel)
add_op_test(composition composition DRIVER intel)
add_op_test(sizes.random sizes Arithmetic Random DRIVER intel)
set_tests_properties(ops.sizes.random PROPERTIES LABELS "slow;sweep")
set_property(TEST ops.sizes.random APPEND PROPERTY ENVIRONMENT KILN_TEST_ALL=1)
foreach(driver IN LISTS shader_drivers)
  add_op_test(composition.${driver} composition DRIVER ${driver})
endforeach()
foreach(driver IN LISTS shader_drivers ITEMS pocl oclgrind)
  add_op_test(sizes.${driver} sizes DRIVER ${driver})
  set_tests_properties(ops.sizes.${driver} PROPERTIES LABELS "slow;sweep")
endforeach()

set_tests_properties(ops.bandwidth PROPERTIES LABELS slow)
add_op_test(bandwidth.oclgrind bandwidth Rows.test_layer_norm WideHalves.test_group_norm
            DRIVER oclgrind)
set_tests_properties(ops.bandwidth.oclgrind PROPERTIES LABELS "slow;sweep")
add_op_test(precision.f16 precision DRIVER intel CONFIG f16)
add_op_test(halves.f16 halves Range.test_in_f16 DRIVER intel CONFIG mali)
set_tests_properties(ops.precision.f16 ops.halves.f16 PROPERTIES LABELS slow)
add_op_test(unary.f16 unary Floats DRIVER intel CONFIG mali,f16)
add_op_test(binary.f16 binary Floats DRIVER intel CONFIG amd,f16,image_buffer)
add_op_test(movement.oclgrind movement Gather Pad Transpose DRIVER oclgrind)
add_op_test(pipelines.oclgrind pipelines Fusion DRIVER oclgrind)
add_op_test(matmul.intel matmul OtherHardware Matmul.test_sums_pass_the_largest_half DRIVER intel)
add_op_test(conv.f16 conv Blocks.test_mali_in_f16 Blocks.test_amd_in_f16 DRIVER intel
            CONFIG image_buffer)
add_op_test(matmul.oclgrind matmul Matmul.test_few_rows Matmul.test_ragged_sizes
            OtherHardware.test_asynchronous_copies DRIVER oclgrind)
add_op_test(quantized.oclgrind quantized Conv.test_depthwise Conv.test_every_variant
            FullyConnected.test_ragged_sizes_and_views Blockwise.test_widths_and_views DRIVER oclgrind)
set_tests_properties(ops.quantized.oclgrind PROPERTIES LABELS "slow;sweep")
add_op_test(conv.oclgrind conv Conv2d.test_groups Depthwise.test_geometry DRIVER oclgrind)
add_op_test(reduce.intel reduce Reduce.test_halves_are_summed_as_floats Reduce.test_subgroups
            DRIVER intel)
add_op_test(normalize.intel normalize Norms.test_subgroups DRIVER intel)
add_op_test(subgroups.intel subgroups DRIVER intel)
add_op_test(reduce.oclgrind reduce Extremes.test_ties_nan_and_padding_lanes
            Cumsum.test_axes_and_directions DRIVER oclgrind)
add_op_test(attention.oclgrind attention Uses.test_small_enough_for_oclgrind DRIVER oclgrind)
set_tests_properties(ops.attention.oclgrind PROPERTIES LABELS slow)
set_property(TEST ops.attention.oclgrind APPEND PROPERTY ENVIRONMENT OCLGRIND_LOCAL_MEM_SIZE=49152)
add_op_test(normalize.oclgrind normalize Norms.test_layer_norm_in_every_variant DRIVER oclgrind)

# Every suite runs again on GLES and Vulkan, and a few on SwiftShader, which has the fewest features.
list(REMOVE_ITEM files sources)
function(add_shader_tests driver)
  foreach(file IN LISTS ARGN)
    add_op_test(${file}.${driver} ${file} DRIVER ${driver})
    set_tests_properties(ops.${file}.${driver} PROPERTIES LABELS slow)
  endforeach()
endfunction()
foreach(driver IN LISTS shader_drivers)
  add_shader_tests(${driver} ${files})
  add_op_test(views.${driver} views ${views_on_${driver}} DRIVER ${driver})
  set_tests_properties(ops.views.${driver} PROPERTIES LABELS slow)
endforeach()
# Leaves a whole file to the sweeps on that driver, and CI only these cases.
function(sample_shader_test driver file)
  if(driver IN_LIST shader_drivers)
    set_tests_properties(ops.${file}.${driver} PROPERTIES LABELS "slow;sweep")
    add_op_test(${file}.some.${driver} ${file} ${ARGN} DRIVER ${driver})
    set_tests_properties(ops.${file}.some.${driver} PROPERTIES LABELS slow)
  endif()
endfunction()
foreach(driver IN LISTS shader_drivers)
  sample_shader_test(${driver} bandwidth Rows.test_layer_norm WideHalves.test_moves)
  sample_shader_test(${driver} conv ${first_of_conv})
  sample_shader_test(${driver} matmul ${first_of_matmul})
endforeach()
sample_shader_test(llvmpipe quantized FullyConnected.test_linked_code Blockwise.test_widths_and_views)
sample_shader_test(lavapipe quantized Conv.test_every_variant)
sample_shader_test(llvmpipe nvidia Matmul)
sample_shader_test(lavapipe nvidia Matmul Convolution.test_tiles)
# One translator serves both drivers, so CI runs each of these on only the other.
foreach(name attention.llvmpipe normalize.llvmpipe precision.llvmpipe reduce.llvmpipe
             binary.lavapipe halves.lavapipe linking.lavapipe movement.lavapipe pipelines.lavapipe)
  if(TEST ops.${name})
    set_tests_properties(ops.${name} PROPERTIES LABELS "slow;sweep")
  endif()
endforeach()
if(lavapipe IN_LIST shader_drivers)
  add_shader_tests(swiftshader conversions pipelines pool)
endif()

# These build many kernels, so CI takes a few cases of each, on the drivers that build them fastest.
set(some_of_fourier Stft.test_forms Dft.test_refusals)
set(some_of_sample GridSample.test_every_form RoiAlign.test_every_form)
set(some_of_select TopK.test_real_sizes Suppression.test_a_detector)
foreach(file fourier sample select)
  foreach(driver IN LISTS shader_drivers ITEMS intel pocl)
    add_op_test(${file}.${driver} ${file} DRIVER ${driver})
    set_tests_properties(ops.${file}.${driver} PROPERTIES LABELS "slow;sweep")
  endforeach()
  add_op_test(${file}.some.intel ${file} ${some_of_${file}} DRIVER intel)
  set_tests_properties(ops.${file}.some.intel PROPERTIES LABELS slow)
endforeach()
add_op_test(select.oclgrind select -k special -k strides -k suppressed DRIVER oclgrind)
set_tests_properties(ops.select.oclgrind PROPERTIES LABELS "slow;sweep")
sample_shader_test(llvmpipe select Suppression.test_a_detector)
sample_shader_test(lavapipe fourier ${some_of_fourier})

set(reference ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/reference.py
              $<TARGET_FILE:Kiln::kiln> ${PROJECT_SOURCE_DIR}/docs/ops.md)
add_custom_target(kiln_ops_reference COMMAND ${reference} VERBATIM)
add_test(NAME ops.reference_is_fresh COMMAND ${reference} --check)

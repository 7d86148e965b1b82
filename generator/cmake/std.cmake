# Kiln::std: the standard library, built from generated/ with no generator.
set(folder ${PROJECT_SOURCE_DIR}/generated)
# Every op in f32 for every class would pass the 8 MiB that keep the folder browsable. Other precisions,
# storages and types are for the user's own kiln_add_library(), and so are these ops.
set(omitted blockwise_fully_connected quantized_conv quantized_fully_connected
            block_gather block_matmul block_swiglu
            rotary rotary_cache cached_attention swiglu
            separable_filter box_filter sobel erode dilate median_blur bilateral_filter
            warp_perspective remap
            dft stft top_k non_max_suppression)
list(APPEND omitted bgr_to_gray gray_to_rgb rgb_to_rgba rgba_to_rgb rgb_to_bgr bgr_to_rgb
     i420_to_rgb rgb_to_nv21 rgb_to_i420 color_matrix srgb_to_linear linear_to_srgb lut3d)
list(TRANSFORM omitted PREPEND --without=)
set(for_bytes nv12_to_rgb nv21_to_rgb rgb_to_nv12 rgb_to_gray lut demosaic histogram
              gaussian_blur warp_affine resize resize_area)
list(TRANSFORM for_bytes REPLACE ".+" "--also=\\0=uchar")
set(KILN_STD_COMMAND $<TARGET_FILE:Kiln::kiln> generate std --name kiln_std --out ${folder}
                     --split --bundle --samples --storages dense --precisions f32 --types FLT
                     --also add=mixed,f16,int,uchar --also cast=half,uchar ${for_bytes} ${omitted})

if(PROJECT_IS_TOP_LEVEL AND TARGET Kiln::kiln)
  add_custom_target(kiln_std_refresh COMMAND ${KILN_STD_COMMAND} VERBATIM)
endif()

file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
if(NOT sources OR NOT KILN_OPENCL)
  return()
endif()

# Always static, with an object for each op, so that a program links only the ops that it uses.
add_library(kiln_std STATIC ${sources})
add_library(Kiln::std ALIAS kiln_std)
set_target_properties(kiln_std PROPERTIES
  EXPORT_NAME std POSITION_INDEPENDENT_CODE ON EXCLUDE_FROM_ALL $<NOT:$<BOOL:${KILN_INSTALL}>>)
target_include_directories(kiln_std PUBLIC $<BUILD_INTERFACE:${folder}>)
target_link_libraries(kiln_std PUBLIC Kiln::runtime)

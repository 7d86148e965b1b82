find_library(KILN_TEST_EGL EGL)
find_library(KILN_TEST_GLES GLESv2)
if(NOT TARGET Kiln::gles OR NOT KILN_TEST_EGL OR NOT KILN_TEST_GLES
   OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  message(STATUS "The tests of GLES are left out: they need libEGL and libGLESv2 on 64-bit Linux")
  return()
endif()
add_compile_definitions(_POSIX_C_SOURCE=200809L)

add_library(gles_spy SHARED spy.c)
target_include_directories(gles_spy PRIVATE $<TARGET_PROPERTY:kiln_gles_objects,INCLUDE_DIRECTORIES>)
target_compile_definitions(gles_spy PRIVATE KILN_NO_OPENCL)
target_link_libraries(gles_spy PRIVATE ${CMAKE_DL_LIBS})

# The real libraries come first, so that a test's own calls go to them.
add_library(gles_host STATIC host.c)
target_include_directories(gles_host PUBLIC $<TARGET_PROPERTY:Kiln::gles,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(gles_host PUBLIC
  ${KILN_TEST_EGL} ${KILN_TEST_GLES} gles_spy Threads::Threads)

# Mesa gives program binaries only where it has a cache of its own.
function(add_gles_test name egl)
  add_test(NAME gles.${name} COMMAND ${Python3_EXECUTABLE}
    ${PROJECT_SOURCE_DIR}/tests/on_driver.py llvmpipe ${ARGN})
  set_tests_properties(gles.${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "KILN_EGL_LIBRARY=${egl};EGL_PLATFORM=surfaceless;MESA_SHADER_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/mesa")
endfunction()

function(add_gles_program name)
  add_executable(gles_${name} ${name}.c)
  target_link_libraries(gles_${name} PRIVATE gles_host ${ARGN})
  add_gles_test(${name} $<TARGET_FILE:gles_spy> $<TARGET_FILE:gles_${name}>)
endfunction()

add_gles_program(contexts Kiln::gles)
add_gles_test(no_library absent.so $<TARGET_FILE:gles_contexts> "no EGL library")
add_gles_test(wrong_library libm.so.6 $<TARGET_FILE:gles_contexts> "there is no egl")
add_gles_program(memory Kiln::gles)

kiln_add_library(g SPECS ops.yaml BACKENDS gles CLASSES generic PRECISIONS f32
  STORAGES dense image_buffer image2d image2d_array image3d)
# Each test brings the runtime that it wants.
set_target_properties(g PROPERTIES LINK_LIBRARIES "" INTERFACE_LINK_LIBRARIES "")
target_link_libraries(g PUBLIC gles_host)
add_gles_program(dispatch g Kiln::gles)
add_gles_program(adoption g Kiln::gles)
target_sources(gles_adoption PRIVATE state.c)

add_library(gles_watched STATIC $<TARGET_PROPERTY:kiln_gles_objects,SOURCES>)
target_include_directories(gles_watched PRIVATE
  $<TARGET_PROPERTY:kiln_gles_objects,INCLUDE_DIRECTORIES>)
target_compile_definitions(gles_watched PRIVATE
  KILN_NO_OPENCL $<TARGET_PROPERTY:runtime_watched,COMPILE_DEFINITIONS>)
set_target_properties(gles_watched PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_gles_program(failures g gles_watched runtime_watched runtime_heap kiln_fake_driver ${CMAKE_DL_LIBS})
set_tests_properties(gles.failures PROPERTIES LABELS slow)

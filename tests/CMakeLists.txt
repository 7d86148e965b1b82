# Each folder is a suite. Tests with the label `quick` also run under the sanitizers.
if(CMAKE_CROSSCOMPILING OR NOT TARGET kiln_generator)
  file(GLOB suites RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
       fake_driver/CMakeLists.txt devices/CMakeLists.txt runtime/CMakeLists.txt)
else()
  file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
endif()

find_package(Threads REQUIRED)
if(KILN_DYNAMIC_OPENCL AND OpenCL_LIBRARY AND NOT CMAKE_CROSSCOMPILING)
  link_libraries(${OpenCL_LIBRARY}) # Some tests call OpenCL themselves.
endif()
# The drivers of on_driver.py on which whole suites run again, and their back ends.
set(shader_drivers)
set(shader_backends)
if(TARGET Kiln::gles)
  list(APPEND shader_drivers llvmpipe)
  list(APPEND shader_backends gles)
endif()
if(TARGET Kiln::vulkan AND TARGET kiln-spirv)
  list(APPEND shader_drivers lavapipe)
  list(APPEND shader_backends vulkan)
endif()

list(TRANSFORM suites REPLACE "/.*" "")
foreach(suite IN LISTS suites)
  add_subdirectory(${suite})
endforeach()

cmake_minimum_required(VERSION 3.21)
project(chat C)

set(MODEL "" CACHE FILEPATH "A file named model.gguf")
set(BACKENDS opencl CACHE STRING "Of opencl, gles and vulkan")
set(CLASSES "" CACHE STRING "The classes of device to generate for; by default all")
set(CONTEXT 2048 CACHE STRING "The tokens that a conversation may have")

find_package(Kiln 0.3 REQUIRED)
kiln_add_library(llm SPECS ${MODEL} CONTEXT ${CONTEXT}
  BACKENDS ${BACKENDS} CLASSES ${CLASSES} STORAGES dense)
kiln_add_shared_library(chat LIBRARIES llm)
set_target_properties(chat PROPERTIES PREFIX "" SUFFIX .so) # One name on every system.

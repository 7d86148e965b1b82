cmake_minimum_required(VERSION 3.21)
project(vulkan_record C)

find_package(Kiln 0.2 REQUIRED)
kiln_add_library(demo SPECS ramp.yaml BACKENDS vulkan PRECISIONS f32)

# Kiln loads Vulkan by itself. This program links it for its own calls.
find_package(Vulkan REQUIRED)

add_executable(app main.c)
target_link_libraries(app PRIVATE demo Vulkan::Vulkan)

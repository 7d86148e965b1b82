cmake_minimum_required(VERSION 3.21)
project(binding C)

find_package(Kiln 0.1 REQUIRED)
set(only CLASSES generic PRECISIONS f32 STORAGES dense BACKENDS ${BACKENDS})
kiln_add_library(own SPECS ops.yaml ${only})
kiln_add_library(standard SPECS std/transpose TYPES FLT ${only})
kiln_add_shared_library(ops LIBRARIES own standard)

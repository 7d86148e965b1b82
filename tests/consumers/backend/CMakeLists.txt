cmake_minimum_required(VERSION 3.21)
project(backend LANGUAGES C)

find_package(Kiln 0.2 REQUIRED)
# Nothing here names a symbol of the back end, and it comes in through a library's private link.
add_library(probe STATIC probe.c)
target_link_libraries(probe PRIVATE Kiln::${BACKEND})
add_executable(app main.c)
target_link_libraries(app PRIVATE probe)

cmake_minimum_required(VERSION 3.21)
project(std C)

find_package(Kiln REQUIRED)
add_executable(app main.c)
target_link_libraries(app PRIVATE Kiln::std)

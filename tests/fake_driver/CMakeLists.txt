# Link this and kiln_runtime_internal, in place of Kiln::runtime.
add_library(kiln_fake_driver STATIC memory.c platform.c poses.c program.c queue.c state.c)
set_target_properties(kiln_fake_driver PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(kiln_fake_driver PUBLIC .)
target_include_directories(kiln_fake_driver SYSTEM PUBLIC ${OpenCL_INCLUDE_DIR})
target_compile_definitions(kiln_fake_driver PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(kiln_fake_driver PUBLIC Threads::Threads)

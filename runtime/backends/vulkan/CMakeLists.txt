kiln_add_backend(vulkan HEADERS vulkan/vulkan_core.h)

#include "fake_driver.h"

#define QUALCOMM .platform = "QUALCOMM Snapdragon(TM)", .vendor = "QUALCOMM"
#define ARM .platform = "ARM Platform", .vendor = "ARM"
#define IMAGINATION .platform = "PowerVR", .vendor = "Imagination Technologies"
#define POCL .platform = "Portable Computing Language"
#define HALF_AND_3D "cl_khr_fp16 cl_khr_3d_image_writes "
#define OPENCL_3                                                                                   \
    .c_version = "OpenCL C 3.0", .compiles_c3 = true, .subgroups = true, .non_uniform_groups = true

const fake_device fake_adreno330 = {
    QUALCOMM,
    .name = "QUALCOMM Adreno(TM)",
    .version = "OpenCL 1.1 Adreno(TM) 330",
    .c_version = "OpenCL C 1.1 Adreno(TM) 330",
    .driver = "OpenCL 1.1 QUALCOMM build: Compiler E031.35.01.00",
    .extensions = "cl_khr_fp16",
    .max_image2d = 4096,
    .embedded = true,
    .rounds_to_zero = true,
};

const fake_device fake_adreno540 = {
    QUALCOMM,
    .name = "QUALCOMM Adreno(TM)",
    .version = "OpenCL 2.0 Adreno(TM) 540",
    .c_version = "OpenCL C 2.0 Adreno(TM) 540",
    .driver = "OpenCL 2.0 QUALCOMM build: Compiler E031.31.00.03",
    .extensions = HALF_AND_3D,
    .max_workgroup = 1024,
    .image_alignment = 64,
};

const fake_device fake_adreno630 = {
    QUALCOMM,
    .name = "QUALCOMM Adreno(TM)",
    .version = "OpenCL 2.0 Adreno(TM) 630",
    .c_version = "OpenCL C 2.0 Adreno(TM) 630",
    .driver = "OpenCL 2.0 QUALCOMM build: Compiler E031.37.03.00",
    .extensions = HALF_AND_3D "cl_khr_subgroups",
    .compute_units = 2,
    .max_workgroup = 1024,
    .image_alignment = 64,
};

const fake_device fake_adreno750 = {
    QUALCOMM,
    OPENCL_3,
    .name = "QUALCOMM Adreno(TM) 750",
    .version = "OpenCL 3.0 Adreno(TM) 750",
    .driver = "OpenCL 3.0 QUALCOMM build: commit unknown Compiler E031.45.02.06",
    .extensions =
        HALF_AND_3D "cl_khr_subgroups cl_khr_image2d_from_buffer cl_khr_integer_dot_product",
    .compute_units = 6,
    .max_workgroup = 1024,
    .image_alignment = 64,
};

const fake_device fake_mali_t628 = {
    ARM,
    .name = "Mali-T628",
    .version = "OpenCL 1.2 v1.r12p0-04rel0",
    .driver = "1.2",
    .extensions = HALF_AND_3D,
    .kernel_workgroup = 64,
};

const fake_device fake_mali_g76 = {
    ARM,
    .name = "Mali-G76",
    .version = "OpenCL 2.0 v1.r14p0-01rel0",
    .c_version = "OpenCL C 2.0",
    .driver = "2.0",
    .extensions = HALF_AND_3D "cl_arm_non_uniform_work_group_size",
    .max_workgroup = 384,
    .image_alignment = 32,
};

const fake_device fake_mali_g710 = {
    ARM,
    OPENCL_3,
    .name = "Mali-G710 r0p0",
    .version = "OpenCL 3.0 v1.r50p0-00eac0",
    .driver = "3.0",
    .extensions =
        HALF_AND_3D "cl_khr_subgroups cl_khr_image2d_from_buffer cl_arm_integer_dot_product_int8 "
                    "cl_arm_integer_dot_product_accumulate_int8",
    .max_workgroup = 1024,
    .image_alignment = 32,
};

const fake_device fake_powervr_ge8320 = {
    IMAGINATION,
    .name = "PowerVR Rogue GE8320",
    .driver = "1.10@5187610",
    .extensions = HALF_AND_3D "cles_khr_int64",
    .max_workgroup = 512,
    .local_memory = 4096,
    .embedded = true,
    .rounds_to_zero = true,
    .refuses_half_config = true,
};

const fake_device fake_powervr_bxe = {
    IMAGINATION,
    OPENCL_3,
    .name = "PowerVR B-Series BXE-4-32",
    .version = "OpenCL 3.0",
    .driver = "1.19@6345021",
    .extensions = HALF_AND_3D,
    .max_workgroup = 512,
    .refuses_half_config = true,
};

const fake_device fake_apple_m1 = {
    .platform = "Apple",
    .vendor = "Apple",
    .name = "Apple M1",
    .driver = "1.2 1.0",
    .extensions = "cl_khr_3d_image_writes cl_khr_image2d_from_buffer",
    .compute_units = 8,
    .image_alignment = 256,
};

const fake_device fake_intel_uhd = {
    .platform = "Intel(R) OpenCL HD Graphics",
    .vendor = "Intel(R) Corporation",
    .name = "Intel(R) UHD Graphics 620",
    .version = "OpenCL 2.1 NEO ",
    .c_version = "OpenCL C 2.0 ",
    .driver = "20.47.18513",
    .extensions = HALF_AND_3D
    "cl_khr_fp64 cl_khr_subgroups cl_intel_subgroups cl_intel_required_subgroup_size",
    .compute_units = 24,
    .image_alignment = 4,
};

const fake_device fake_amd_gfx1100 = {
    .platform = "AMD Accelerated Parallel Processing",
    .vendor = "Advanced Micro Devices, Inc.",
    .name = "gfx1100",
    .version = "OpenCL 2.0 ",
    .c_version = "OpenCL C 2.0 ",
    .driver = "3602.0 (HSA1.1,LC)",
    .extensions = HALF_AND_3D "cl_khr_fp64 cl_khr_subgroups cl_amd_device_attribute_query",
    .compute_units = 48,
    .max_items = {1024, 1024, 1024},
    .image_alignment = 256,
    .discrete = true,
    .refuses_half_config = true,
};

const fake_device fake_nvidia_h100 = {
    .platform = "NVIDIA CUDA",
    .vendor = "NVIDIA Corporation",
    .name = "NVIDIA H100 80GB HBM3",
    .version = "OpenCL 3.0 CUDA",
    .driver = "580.65.06",
    .extensions = "cl_khr_fp64 cl_nv_device_attribute_query",
    .compute_units = 132,
    .max_workgroup = 1024,
    .max_items = {1024, 1024, 64},
    .local_memory = 48 << 10,
    .compute_capability = 90,
    .compiles_c3 = true,
    .discrete = true,
};

const fake_device fake_nvidia_on_pocl = {
    POCL,
    .vendor = "NVIDIA Corporation",
    .name = "TITAN V",
    .driver = "3.0-rc2",
    .extensions = "cl_khr_fp64 cl_nv_device_attribute_query",
    .compute_units = 80,
    .max_workgroup = 1024,
    .compute_capability = 70,
    .discrete = true,
    .no_images = true,
};

const fake_device fake_adreno_on_clvk = {
    .platform = "clvk",
    .name = "Adreno (TM) 618",
    .version = "OpenCL 1.2 CLVK on Vulkan v1.1.128",
    .driver = "1.2 CLVK on Vulkan v1.1.128",
    .extensions = "cl_khr_fp16",
    .max_items = {256, 256, 16},
    .only_rgba = true,
};

const fake_device fake_pocl_cpu = {
    POCL,
    .type = CL_DEVICE_TYPE_CPU,
    .vendor = "AuthenticAMD",
    .name = "pthread-skylake-avx512-AMD EPYC",
    .version = "OpenCL 3.0 PoCL HSTR: pthread-x86_64-pc-linux-gnu-skylake-avx512",
    .driver = "3.1+debian",
    .extensions = "cl_khr_fp64 cl_khr_3d_image_writes",
    .compute_units = 64,
    .max_workgroup = 4096,
    .compiles_c3 = true,
};

const fake_device fake_unknown_gpu = {
    .platform = "Vivante OpenCL Platform",
    .vendor = "Vivante Corporation",
    .name = "Vivante OpenCL Device GC7000L.6214.0000",
    .driver = "OpenCL 1.2 V6.4.2.256507",
    .extensions = HALF_AND_3D,
};

#include "format.h"

#include "status.h"

const uint16_t kiln_cl_object_types[KILN_STORAGE_END] = {
    [KILN_STORAGE_DENSE] = CL_MEM_OBJECT_BUFFER,
    [KILN_STORAGE_IMAGE_BUFFER] = CL_MEM_OBJECT_IMAGE1D_BUFFER,
    [KILN_STORAGE_IMAGE2D] = CL_MEM_OBJECT_IMAGE2D,
    [KILN_STORAGE_IMAGE2D_ARRAY] = CL_MEM_OBJECT_IMAGE2D_ARRAY,
    [KILN_STORAGE_IMAGE3D] = CL_MEM_OBJECT_IMAGE3D,
    [KILN_STORAGE_SINGLE_IMAGE2D] = CL_MEM_OBJECT_IMAGE2D,
};

const uint16_t kiln_cl_channel_types[KILN_TYPE_END] = {
    [KILN_F32] = CL_FLOAT,        [KILN_F16] = CL_HALF_FLOAT,     [KILN_I8] = CL_SIGNED_INT8,
    [KILN_U8] = CL_UNSIGNED_INT8, [KILN_I16] = CL_SIGNED_INT16,   [KILN_U16] = CL_UNSIGNED_INT16,
    [KILN_I32] = CL_SIGNED_INT32, [KILN_U32] = CL_UNSIGNED_INT32, [KILN_BOOL] = CL_UNSIGNED_INT8,
};

cl_channel_type kiln_cl_channel_type(unsigned type)
{
    if (type == KILN_UNORM8) return CL_UNORM_INT8;
    return type == KILN_UNORM16 ? CL_UNORM_INT16 : kiln_cl_channel_types[type];
}

kiln_status kiln_cl_ask_image(cl_mem image, cl_uint what, size_t size, void *out)
{
    return kiln_check_cl(clGetImageInfo(image, what, size, out, NULL), "clGetImageInfo");
}

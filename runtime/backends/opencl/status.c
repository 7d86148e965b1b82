#include "status.h"

/* By negated code. */
static const char cl_error_names[] =
    "SUCCESS\0DEVICE_NOT_FOUND\0DEVICE_NOT_AVAILABLE\0COMPILER_NOT_AVAILABLE\0"
    "MEM_OBJECT_ALLOCATION_FAILURE\0OUT_OF_RESOURCES\0OUT_OF_HOST_MEMORY\0"
    "PROFILING_INFO_NOT_AVAILABLE\0MEM_COPY_OVERLAP\0IMAGE_FORMAT_MISMATCH\0"
    "IMAGE_FORMAT_NOT_SUPPORTED\0BUILD_PROGRAM_FAILURE\0MAP_FAILURE\0MISALIGNED_SUB_BUFFER_OFFSET\0"
    "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST\0";
/* From CL_INVALID_VALUE down. */
static const char cl_invalid_names[] =
    "VALUE\0DEVICE_TYPE\0PLATFORM\0DEVICE\0CONTEXT\0QUEUE_PROPERTIES\0COMMAND_QUEUE\0HOST_PTR\0"
    "MEM_OBJECT\0IMAGE_FORMAT_DESCRIPTOR\0IMAGE_SIZE\0SAMPLER\0BINARY\0BUILD_OPTIONS\0PROGRAM\0"
    "PROGRAM_EXECUTABLE\0KERNEL_NAME\0KERNEL_DEFINITION\0KERNEL\0ARG_INDEX\0ARG_VALUE\0ARG_SIZE\0"
    "KERNEL_ARGS\0WORK_DIMENSION\0WORK_GROUP_SIZE\0WORK_ITEM_SIZE\0GLOBAL_OFFSET\0"
    "EVENT_WAIT_LIST\0EVENT\0OPERATION\0GL_OBJECT\0BUFFER_SIZE\0MIP_LEVEL\0GLOBAL_WORK_SIZE\0"
    "PROPERTY\0IMAGE_DESCRIPTOR\0";

kiln_status kiln_check_cl(cl_int error, const char *call)
{
    if (error == CL_SUCCESS) return KILN_OK;
    const bool memory = error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_HOST_MEMORY;
    const bool invalid = error <= CL_INVALID_VALUE;
    const char *name = invalid
                           ? kiln_nth_name(cl_invalid_names, (unsigned)(CL_INVALID_VALUE - error))
                           : kiln_nth_name(cl_error_names, (unsigned)-error);
    const char *family = invalid ? "CL_INVALID_" : "CL_";
    const bool known = *name != '?';
    return kiln_fail(memory ? KILN_ERR_MEMORY : KILN_ERR_OPENCL, "%s failed: %s%s (%d)", call,
                     known ? family : "", known ? name : "error", (int)error);
}

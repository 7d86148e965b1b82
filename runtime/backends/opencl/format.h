/* OpenCL's kinds of memory and formats of images. */
#ifndef KILN_OPENCL_FORMAT_H
#define KILN_OPENCL_FORMAT_H

#include "kiln.h"

/* By a footprint's storage. */
extern const uint16_t kiln_cl_object_types[KILN_STORAGE_END];
/* By kiln_type. Zero for what images cannot hold. */
extern const uint16_t kiln_cl_channel_types[KILN_TYPE_END];
/* The same for any type of a view. */
cl_channel_type kiln_cl_channel_type(unsigned type);

kiln_status kiln_cl_ask_image(cl_mem image, cl_uint what, size_t size, void *out);

#endif

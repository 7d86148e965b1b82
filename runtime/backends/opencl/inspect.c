/* Checks the caller's memory, and finds where it lies. */
#include "base/names.h"
#include "base/number.h"
#include "entries.h"
#include "format.h"
#include "status.h"

/* With this flag the host pointer is to a description of an import, and is no address of memory. */
#define EXT_HOST_PTR_QCOM ((cl_mem_flags)1 << 29)

static bool format_suits(const kiln_footprint *footprint, bool texture, cl_image_format format)
{
    const cl_uint order = format.image_channel_order, type = format.image_channel_data_type;
    if (texture) {
        const bool integer = type >= CL_SIGNED_INT8 && type <= CL_UNSIGNED_INT32;
        return kiln_type_is_real(footprint->type) ? !integer
                                                  : type == kiln_cl_channel_type(footprint->type);
    }
    const bool four = order == CL_RGBA || (order == CL_BGRA && footprint->type == KILN_UNORM8);
    const unsigned channels = four ? 4 : order == CL_RG ? 2 : order == CL_R;
    return type == kiln_cl_channel_type(footprint->type) && channels >= footprint->channels;
}

static kiln_status check_image(const kiln_footprint *footprint, bool texture, cl_mem mem,
                               kiln_place *out)
{
    cl_image_format format;
    KILN_TRY(kiln_cl_ask_image(mem, CL_IMAGE_FORMAT, sizeof format, &format));
    KILN_TRY(
        kiln_cl_ask_image(mem, CL_IMAGE_ELEMENT_SIZE, sizeof out->pixel_bytes, &out->pixel_bytes));
    KILN_TRY(kiln_cl_ask_image(mem, CL_IMAGE_ROW_PITCH, sizeof out->row_bytes, &out->row_bytes));
    if (!format_suits(footprint, texture, format))
        return kiln_fail(KILN_ERR_ARGUMENT, "its image's format is not %u channels of %s",
                         (unsigned)footprint->channels, kiln_type_name(footprint->type));

    const bool array = footprint->storage == KILN_STORAGE_IMAGE2D_ARRAY;
    for (unsigned i = 0; i < 3; i++) {
        size_t size;
        const bool layers = array && i == 2;
        KILN_TRY(kiln_cl_ask_image(mem, layers ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_WIDTH + i,
                                   sizeof size, &size));
        if (!size) size = 1;
        /* Kernels rely on a tensor's image to end where the tensor does. */
        const bool may_be_larger =
            texture || layers || footprint->storage == KILN_STORAGE_IMAGE_BUFFER;
        if (may_be_larger ? size < footprint->size[i] : size != footprint->size[i])
            return kiln_fail(KILN_ERR_ARGUMENT, "its image has %s %zu, but the view needs %llu",
                             kiln_nth_name("width\0height\0depth\0", i), size,
                             (unsigned long long)footprint->size[i]);
    }
    return KILN_OK;
}

static kiln_status ask_memory(cl_mem mem, cl_uint what, size_t size, void *out)
{
    return kiln_check_cl(clGetMemObjectInfo(mem, what, size, out, NULL), "clGetMemObjectInfo");
}

/* The buffer that an image lies in, or NULL. */
static cl_mem buffer_under(const kiln_link *link, cl_mem image)
{
    cl_mem parent = NULL;
    (void)clGetMemObjectInfo(image, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), (void *)&parent,
                             NULL);
    /* OpenCL 1.2 need give it only by this question. */
    if (!parent && link->device.opencl_version == 120)
        (void)clGetImageInfo(image, CL_IMAGE_BUFFER, sizeof(cl_mem), (void *)&parent, NULL);
    return parent;
}

/* An image may lie in a sub-buffer, that in a buffer, and that in the host's memory. */
static kiln_status locate(const kiln_link *link, cl_mem mem, bool image, cl_mem_flags flags,
                          kiln_place *out)
{
    cl_mem under = image ? buffer_under(link, mem) : mem, parent = NULL;
    out->root = under ? under : mem;
    /* Intel's driver tells nothing of an image's buffer once the caller has released it. */
    const cl_int error = under ? clGetMemObjectInfo(under, CL_MEM_ASSOCIATED_MEMOBJECT,
                                                    sizeof(cl_mem), (void *)&parent, NULL)
                               : CL_SUCCESS;
    if (image && error == CL_INVALID_MEM_OBJECT) return KILN_OK;
    KILN_TRY(kiln_check_cl(error, "clGetMemObjectInfo"));
    /* What is made from a buffer inherits the flags. */
    if (flags & CL_MEM_USE_HOST_PTR && !(flags & EXT_HOST_PTR_QCOM)) {
        void *host = NULL;
        KILN_TRY(ask_memory(under ? under : mem, CL_MEM_HOST_PTR, sizeof host, (void *)&host));
        out->origin = (uintptr_t)host;
    }
    if (out->origin) {
        out->root = link;
    } else if (parent) {
        out->root = parent;
        KILN_TRY(ask_memory(under, CL_MEM_OFFSET, sizeof out->origin, &out->origin));
    }
    out->skew = out->origin & (0 - out->origin) & (KILN_MAX_ALIGNMENT - 1);
    return KILN_OK;
}

kiln_status kiln_cl_check_memory(const kiln_link *link, const kiln_footprint *footprint,
                                 bool texture, cl_mem mem, kiln_place *out)
{
    cl_mem_object_type type = 0;
    cl_context owner = NULL;
    cl_mem_flags flags = 0;
    *out = (kiln_place){0};
    KILN_TRY(ask_memory(mem, CL_MEM_TYPE, sizeof type, &type));
    KILN_TRY(ask_memory(mem, CL_MEM_CONTEXT, sizeof(cl_context), (void *)&owner));
    KILN_TRY(ask_memory(mem, CL_MEM_SIZE, sizeof out->size, &out->size));
    KILN_TRY(ask_memory(mem, CL_MEM_FLAGS, sizeof flags, &flags));
    KILN_TRY(locate(link, mem, type != CL_MEM_OBJECT_BUFFER, flags, out));
    if (flags & CL_MEM_READ_ONLY) out->forbidden = KILN_ARG_WRITE;
    if (flags & CL_MEM_WRITE_ONLY) out->forbidden = KILN_ARG_READ;
    out->reason = flags & CL_MEM_WRITE_ONLY ? "is CL_MEM_WRITE_ONLY; make it CL_MEM_READ_WRITE"
                                            : "is CL_MEM_READ_ONLY; make it CL_MEM_READ_WRITE";

    if (owner != link->info.context)
        return kiln_fail(KILN_ERR_ARGUMENT, "its mem belongs to another OpenCL context");
    if (type != kiln_cl_object_types[footprint->storage])
        return kiln_fail(KILN_ERR_ARGUMENT, "its mem is the wrong kind of object for storage %s",
                         kiln_nth_name(kiln_storage_names, footprint->storage));
    if (type != CL_MEM_OBJECT_BUFFER) return check_image(footprint, texture, mem, out);
    if (out->size >= footprint->size[0]) return KILN_OK;
    return kiln_fail(KILN_ERR_ARGUMENT,
                     "its buffer is too small: it has %zu bytes, and the view needs %llu",
                     out->size, (unsigned long long)footprint->size[0]);
}

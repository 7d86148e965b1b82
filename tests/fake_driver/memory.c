/* Buffers and images. Their bytes are allocated at the first transfer, so huge ones are free. */
#include "state.h"

static const cl_channel_order orders[] = {CL_RGBA, CL_RG, CL_R};
static const struct {
    cl_channel_type type;
    size_t size;
} channel_types[] = {{CL_FLOAT, 4},         {CL_HALF_FLOAT, 2},    {CL_SIGNED_INT8, 1},
                     {CL_UNSIGNED_INT8, 1}, {CL_SIGNED_INT16, 2},  {CL_UNSIGNED_INT16, 2},
                     {CL_SIGNED_INT32, 4},  {CL_UNSIGNED_INT32, 4}};
enum { KERNEL_READ_AND_WRITE = 1 << 12, TYPE_COUNT = sizeof channel_types / sizeof *channel_types };

static cl_uint format_count(const fake_device *d)
{
    return d->no_images ? 0 : (d->only_rgba ? 1U : 3U) * TYPE_COUNT;
}

/* Zero if the device has no such format. */
static size_t pixel_size(const fake_device *d, cl_image_format format)
{
    for (cl_uint i = 0; i < format_count(d); i++)
        if (format.image_channel_order == orders[i / TYPE_COUNT] &&
            format.image_channel_data_type == channel_types[i % TYPE_COUNT].type)
            return channel_types[i % TYPE_COUNT].size * (4U >> i / TYPE_COUNT);
    return 0;
}

static cl_int list_formats(const object *context, cl_mem_flags flags, cl_uint capacity,
                           cl_image_format *out, cl_uint *count)
{
    REQUIRE(context, CL_INVALID_CONTEXT);
    for (cl_uint i = 0; out && i < capacity && i < format_count(context->device); i++)
        out[i] = (cl_image_format){orders[i / TYPE_COUNT], channel_types[i % TYPE_COUNT].type};
    const bool none = flags & KERNEL_READ_AND_WRITE && context->device->no_read_write_formats;
    if (count) *count = none ? 0 : format_count(context->device);
    return CL_SUCCESS;
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags,
                                  cl_mem_object_type image_type, cl_uint num_entries,
                                  cl_image_format *image_formats, cl_uint *num_image_formats)
{
    (void)image_type;
    return ENTER(list_formats(fake_find(context, CONTEXT), flags, num_entries, image_formats,
                              num_image_formats));
}

static unsigned char *bytes_of(object *m)
{
    size_t origin = 0;
    for (; m->parent->kind == MEMORY; m = m->parent) origin += m->origin;
    if (!m->bytes) m->bytes = fake_alloc(m->memory.size);
    return m->bytes + origin;
}

static cl_int create_memory(object *parent, cl_mem_flags flags, fake_memory memory,
                            const void *host, object **made)
{
    REQUIRE(parent, CL_INVALID_CONTEXT);
    REQUIRE(memory.size && memory.size <= parent->device->max_allocation, CL_INVALID_BUFFER_SIZE);
    REQUIRE(!host == !(flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)), CL_INVALID_HOST_PTR);
    object *m = *made = fake_new(MEMORY, parent);
    memory.handle = (cl_mem)m;
    m->flags = flags;
    if (parent->kind == MEMORY) m->flags |= parent->flags & CL_MEM_USE_HOST_PTR;
    if (flags & CL_MEM_USE_HOST_PTR) m->host = (uintptr_t)host;
    fake_this_call()->memory = m->memory = memory;
    if (host) memcpy(bytes_of(m), host, memory.size);
    return CL_SUCCESS;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret)
{
    const fake_memory memory = {.type = CL_MEM_OBJECT_BUFFER, .size = size};
    MAKE(create_memory(fake_find(context, CONTEXT), flags, memory, host_ptr, &made));
}

static bool holds(const object *buffer, size_t offset, size_t size)
{
    return buffer && buffer->memory.type == CL_MEM_OBJECT_BUFFER && size &&
           offset <= buffer->memory.size && size <= buffer->memory.size - offset;
}

static cl_int create_part(object *buffer, cl_mem_flags flags, const cl_buffer_region *region,
                          object **made)
{
    REQUIRE(holds(buffer, region->origin, region->size), CL_INVALID_VALUE);
    REQUIRE(!buffer->memory.sub_buffer, CL_INVALID_MEM_OBJECT);
    REQUIRE(region->origin % SUB_BUFFER_ALIGNMENT == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET);
    const fake_memory memory = {
        .type = CL_MEM_OBJECT_BUFFER, .size = region->size, .sub_buffer = true};
    const cl_int error = create_memory(
        buffer,
        flags ? flags : buffer->flags & ~(cl_mem_flags)(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR),
        memory, NULL, made);
    if (error) return error;
    (*made)->origin = region->origin;
    if (buffer->host) (*made)->host = buffer->host + region->origin;
    return CL_SUCCESS;
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags,
                         cl_buffer_create_type buffer_create_type, const void *buffer_create_info,
                         cl_int *errcode_ret)
{
    (void)buffer_create_type;
    MAKE(create_part(fake_find(buffer, MEMORY), flags, buffer_create_info, &made));
}

/* Sets the image's extent, if the device takes it. */
static bool fits(const fake_device *d, const cl_image_desc *desc, fake_memory *m)
{
    size_t most = d->max_image2d, deepest = 1;
    m->width = desc->image_width;
    m->height = desc->image_height;
    m->depth = 1;
    if (m->type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
        most = d->max_image_buffer;
        m->height = 1;
    } else if (m->type == CL_MEM_OBJECT_IMAGE2D_ARRAY) {
        deepest = d->max_image_layers;
        m->depth = desc->image_array_size;
    } else if (m->type == CL_MEM_OBJECT_IMAGE3D) {
        most = deepest = d->max_image3d;
        m->depth = desc->image_depth;
    }
    return m->width - 1 < most && m->height - 1 < most && m->depth - 1 < deepest;
}

static cl_int create_image(object *context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *desc, const void *host, object **made)
{
    REQUIRE(context, CL_INVALID_CONTEXT);
    const fake_device *d = context->device;
    const size_t pixel = pixel_size(d, *format);
    if (!pixel) return CL_IMAGE_FORMAT_NOT_SUPPORTED;
    fake_memory memory = {.type = desc->image_type, .format = *format};
    REQUIRE(fits(d, desc, &memory), CL_INVALID_IMAGE_SIZE);
    const size_t pitch = desc->image_row_pitch ? desc->image_row_pitch : memory.width * pixel;
    memory.size = pitch * memory.height * memory.depth;

    object *buffer = fake_find(desc->buffer, MEMORY);
    if (desc->buffer || memory.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
        REQUIRE(holds(buffer, 0, memory.size), CL_INVALID_IMAGE_DESCRIPTOR);
        REQUIRE(memory.type == CL_MEM_OBJECT_IMAGE1D_BUFFER ||
                    (d->image_alignment && pitch % (d->image_alignment * pixel) == 0),
                CL_INVALID_IMAGE_DESCRIPTOR);
        memory.sub_buffer = buffer->memory.sub_buffer;
    }
    const cl_int error = create_memory(buffer ? buffer : context, flags, memory, host, made);
    if (!error) (*made)->pitch = pitch;
    return error;
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                     const cl_image_desc *image_desc, void *host_ptr, cl_int *errcode_ret)
{
    MAKE(create_image(fake_find(context, CONTEXT), flags, image_format, image_desc, host_ptr,
                      &made));
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                       size_t image_width, size_t image_height, size_t image_row_pitch,
                       void *host_ptr, cl_int *errcode_ret)
{
    const cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                .image_width = image_width,
                                .image_height = image_height,
                                .image_row_pitch = image_row_pitch};
    MAKE(create_image(fake_find(context, CONTEXT), flags, image_format, &desc, host_ptr, &made));
}

static cl_int memory_info(const object *m, cl_uint name, reply to)
{
    REQUIRE(m, CL_INVALID_MEM_OBJECT);
    switch (name) {
    case CL_MEM_TYPE: return REPLY(cl_mem_object_type, m->memory.type);
    case CL_MEM_FLAGS: return REPLY(cl_mem_flags, m->flags);
    case CL_MEM_SIZE: return REPLY(size_t, m->memory.size);
    case CL_MEM_HOST_PTR: return REPLY(uintptr_t, m->host);
    case CL_MEM_CONTEXT: return REPLY(cl_context, m->context);
    case CL_MEM_REFERENCE_COUNT: return REPLY(cl_uint, m->references);
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return REPLY(cl_mem, m->parent->kind == MEMORY ? m->parent : NULL);
    case CL_MEM_OFFSET: return REPLY(size_t, m->origin);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetMemObjectInfo(cl_mem memobj, cl_mem_info param_name, INFO)
{
    return ENTER(memory_info(fake_find(memobj, MEMORY), param_name, TO));
}

static cl_int image_info(const object *image, cl_uint name, reply to)
{
    if (!image || image->memory.type == CL_MEM_OBJECT_BUFFER) return CL_INVALID_MEM_OBJECT;
    const fake_memory *m = &image->memory;
    switch (name) {
    case CL_IMAGE_FORMAT: return fake_reply(to, &m->format, sizeof m->format);
    case CL_IMAGE_ELEMENT_SIZE: return REPLY(size_t, pixel_size(image->device, m->format));
    case CL_IMAGE_ROW_PITCH: return REPLY(size_t, image->pitch);
    case CL_IMAGE_WIDTH: return REPLY(size_t, m->width);
    case CL_IMAGE_HEIGHT:
        return REPLY(size_t, m->type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? 0 : m->height);
    case CL_IMAGE_DEPTH: return REPLY(size_t, m->type == CL_MEM_OBJECT_IMAGE3D ? m->depth : 0);
    case CL_IMAGE_ARRAY_SIZE:
        return REPLY(size_t, m->type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? m->depth : 0);
    case CL_IMAGE_BUFFER: return memory_info(image, CL_MEM_ASSOCIATED_MEMOBJECT, to);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetImageInfo(cl_mem image, cl_image_info param_name, INFO)
{
    return ENTER(image_info(fake_find(image, MEMORY), param_name, TO));
}

/* Host memory, with one of its two pointers set. */
typedef struct host_side {
    void *to;
    const void *from;
    size_t row_pitch, slice_pitch;
} host_side;

static void transfer(unsigned char *bytes, host_side host, size_t at, size_t size)
{
    if (host.to)
        memcpy((char *)host.to + at, bytes, size);
    else
        memcpy(bytes, (const char *)host.from + at, size);
}

static cl_int transfer_buffer(command c, object *buffer, size_t offset, size_t size, host_side host)
{
    REQUIRE(holds(buffer, offset, size) && (host.to || host.from), CL_INVALID_VALUE);
    transfer(bytes_of(buffer) + offset, host, 0, size);
    return fake_enqueue(c, buffer);
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void *ptr, EVENTS)
{
    (void)blocking_read;
    return ENTER(
        transfer_buffer(COMMAND, fake_find(buffer, MEMORY), offset, size, (host_side){.to = ptr}));
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                            size_t offset, size_t size, const void *ptr, EVENTS)
{
    (void)blocking_write;
    return ENTER(transfer_buffer(COMMAND, fake_find(buffer, MEMORY), offset, size,
                                 (host_side){.from = ptr}));
}

static cl_int transfer_image(command c, object *image, const size_t *origin, const size_t *region,
                             host_side host)
{
    REQUIRE(image && image->memory.type != CL_MEM_OBJECT_BUFFER, CL_INVALID_MEM_OBJECT);
    REQUIRE(host.to || host.from, CL_INVALID_VALUE);
    const size_t extent[3] = {image->memory.width, image->memory.height, image->memory.depth};
    for (size_t i = 0; i < 3; i++)
        REQUIRE(region[i] && origin[i] + region[i] <= extent[i], CL_INVALID_VALUE);
    const size_t pixel = pixel_size(image->device, image->memory.format);
    if (!host.row_pitch) host.row_pitch = region[0] * pixel;
    if (!host.slice_pitch) host.slice_pitch = host.row_pitch * region[1];
    for (size_t z = 0; z < region[2]; z++)
        for (size_t y = 0; y < region[1]; y++) {
            const size_t row = (origin[2] + z) * extent[1] + origin[1] + y;
            transfer(bytes_of(image) + row * image->pitch + origin[0] * pixel, host,
                     z * host.slice_pitch + y * host.row_pitch, region[0] * pixel);
        }
    return fake_enqueue(c, image);
}

cl_int clEnqueueReadImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_read,
                          const size_t *origin, const size_t *region, size_t row_pitch,
                          size_t slice_pitch, void *ptr, EVENTS)
{
    (void)blocking_read;
    const host_side host = {ptr, NULL, row_pitch, slice_pitch};
    return ENTER(transfer_image(COMMAND, fake_find(image, MEMORY), origin, region, host));
}

cl_int clEnqueueWriteImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_write,
                           const size_t *origin, const size_t *region, size_t input_row_pitch,
                           size_t input_slice_pitch, const void *ptr, EVENTS)
{
    (void)blocking_write;
    const host_side host = {NULL, ptr, input_row_pitch, input_slice_pitch};
    return ENTER(transfer_image(COMMAND, fake_find(image, MEMORY), origin, region, host));
}

static cl_int map(command c, object *memory, size_t offset, size_t size, size_t *pitch, void **out)
{
    REQUIRE(memory && offset + size <= memory->memory.size, CL_INVALID_VALUE);
    const cl_int error = fake_enqueue(c, memory);
    if (error) return error;
    memory->map_count++;
    if (pitch) *pitch = memory->pitch;
    *out = bytes_of(memory) + offset;
    return CL_SUCCESS;
}

void *clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_map,
                         cl_map_flags map_flags, size_t offset, size_t size, EVENTS,
                         cl_int *errcode_ret)
{
    (void)blocking_map, (void)map_flags;
    MAKE(map(COMMAND, fake_find(buffer, MEMORY), offset, size, NULL, (void **)&made));
}

/* From its first pixel only. */
void *clEnqueueMapImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_map,
                        cl_map_flags map_flags, const size_t *origin, const size_t *region,
                        size_t *image_row_pitch, size_t *image_slice_pitch, EVENTS,
                        cl_int *errcode_ret)
{
    (void)blocking_map, (void)map_flags, (void)origin, (void)region;
    if (image_slice_pitch) *image_slice_pitch = 0;
    MAKE(map(COMMAND, fake_find(image, MEMORY), 0, 0, image_row_pitch, (void **)&made));
}

static cl_int unmap(command c, object *memory, const void *mapped)
{
    REQUIRE(memory && memory->map_count && mapped, CL_INVALID_VALUE);
    memory->map_count--;
    return fake_enqueue(c, memory);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue command_queue, cl_mem memobj, void *mapped_ptr,
                               EVENTS)
{
    return ENTER(unmap(COMMAND, fake_find(memobj, MEMORY), mapped_ptr));
}

static cl_int copy_buffer(command c, object *from, object *to, size_t from_offset, size_t to_offset,
                          size_t size)
{
    REQUIRE(holds(from, from_offset, size) && holds(to, to_offset, size), CL_INVALID_VALUE);
    memmove(bytes_of(to) + to_offset, bytes_of(from) + from_offset, size);
    return fake_enqueue(c, to);
}

cl_int clEnqueueCopyBuffer(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                           size_t src_offset, size_t dst_offset, size_t size, EVENTS)
{
    return ENTER(copy_buffer(COMMAND, fake_find(src_buffer, MEMORY), fake_find(dst_buffer, MEMORY),
                             src_offset, dst_offset, size));
}

static cl_int copy_image(command c, object *from, object *to, const size_t *from_origin,
                         const size_t *to_origin, const size_t *region)
{
    REQUIRE(from && to, CL_INVALID_MEM_OBJECT);
    REQUIRE(memcmp(&from->memory.format, &to->memory.format, sizeof(cl_image_format)) == 0,
            CL_IMAGE_FORMAT_MISMATCH);
    void *pixels = fake_alloc(from->memory.size);
    cl_int error = transfer_image((command){.queue = c.queue}, from, from_origin, region,
                                  (host_side){.to = pixels});
    if (!error) error = transfer_image(c, to, to_origin, region, (host_side){.from = pixels});
    free(pixels);
    return error;
}

cl_int clEnqueueCopyImage(cl_command_queue command_queue, cl_mem src_image, cl_mem dst_image,
                          const size_t *src_origin, const size_t *dst_origin, const size_t *region,
                          EVENTS)
{
    return ENTER(copy_image(COMMAND, fake_find(src_image, MEMORY), fake_find(dst_image, MEMORY),
                            src_origin, dst_origin, region));
}

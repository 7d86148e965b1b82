#include "contents.h"

#include "base/names.h"
#include "base/number.h"

unsigned kiln_pixel_bytes(uint32_t format)
{
    return format ? kiln_type_size(format & 0xff) * (format >> 8 & 0xff) : 1;
}

static bool format_suits(uint32_t format, const kiln_footprint *footprint, bool texture)
{
    const unsigned type = format & 0xff, channels = format >> 8 & 0xff;
    const bool normalised = format >> 16;
    if (texture && kiln_type_is_real(footprint->type)) return normalised || kiln_type_is_real(type);
    const unsigned wanted =
        footprint->type == KILN_BOOL ? KILN_U8 : kiln_plain_type(footprint->type);
    return normalised == kiln_type_is_normalised(footprint->type) &&
           (type == wanted || type == footprint->type) &&
           (texture || channels >= footprint->channels);
}

static kiln_status check_image(const kiln_contents *image, const kiln_footprint *footprint,
                               bool texture)
{
    if (!format_suits(image->format, footprint, texture))
        return kiln_fail(KILN_ERR_ARGUMENT, "its image's format is not %u channels of %s",
                         (unsigned)footprint->channels, kiln_type_name(footprint->type));
    for (unsigned i = 0; i < 3; i++) {
        /* Kernels rely on a tensor's image to end where the tensor does. */
        const bool may_be_larger = texture || image->storage == KILN_STORAGE_IMAGE_BUFFER ||
                                   (image->storage == KILN_STORAGE_IMAGE2D_ARRAY && i == 2);
        const uint64_t size = image->size[i], wanted = footprint->size[i];
        if (may_be_larger ? size < wanted : size != wanted)
            return kiln_fail(KILN_ERR_ARGUMENT, "its image has %s %llu, but the view needs %llu",
                             kiln_nth_name("width\0height\0depth\0", i), (unsigned long long)size,
                             (unsigned long long)wanted);
    }
    return KILN_OK;
}

kiln_status kiln_check_contents(const kiln_contents *contents, const kiln_footprint *footprint,
                                bool texture, kiln_place *out)
{
    const size_t pixel = kiln_pixel_bytes(contents->format),
                 row = (size_t)contents->size[0] * pixel;
    *out = (kiln_place){.size = row * (size_t)(contents->size[1] * contents->size[2]),
                        .format = contents->format};
    if (contents->storage != kiln_storage_kind(footprint->storage))
        return kiln_fail(KILN_ERR_ARGUMENT, "its mem is the wrong kind of object for storage %s",
                         kiln_nth_name(kiln_storage_names, footprint->storage));
    if (contents->storage != KILN_STORAGE_DENSE) {
        out->pixel_bytes = pixel;
        out->row_bytes = row;
        return check_image(contents, footprint, texture);
    }
    if (out->size >= footprint->size[0]) return KILN_OK;
    return kiln_fail(KILN_ERR_ARGUMENT,
                     "its buffer is too small: it has %zu bytes, and the view needs %llu",
                     out->size, (unsigned long long)footprint->size[0]);
}

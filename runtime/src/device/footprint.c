#include "footprint.h"

#include "base/names.h"
#include "base/number.h"
#include "table/view.h"

void kiln_footprint_of(const kiln_tensor *view, unsigned lanes, kiln_footprint *out)
{
    const uint64_t end = (uint64_t)kiln_view_span(view, true).high;
    *out = (kiln_footprint){.size = {end * lanes * kiln_type_size(view->type), 1, 1},
                            .storage = KILN_STORAGE_DENSE};
    if (!kiln_storage_is_image(view->storage)) return;

    const int64_t channels = kiln_view_size(view, -1);
    const uint64_t slices = (uint64_t)(channels + 3) / 4;
    out->storage = (uint16_t)view->storage;
    out->type = (uint16_t)view->type;
    out->channels =
        view->storage == KILN_STORAGE_SINGLE_IMAGE2D && channels < 4 ? (uint16_t)channels : 4;
    if (view->storage == KILN_STORAGE_IMAGE_BUFFER) {
        out->size[0] = end / 4;
        return;
    }
    out->size[0] =
        (uint64_t)(kiln_view_size(view, -2) * kiln_view_size(view, -4) * kiln_view_size(view, -5));
    out->size[1] = (uint64_t)kiln_view_size(view, -3);
    const bool flat =
        view->storage == KILN_STORAGE_IMAGE2D || view->storage == KILN_STORAGE_SINGLE_IMAGE2D;
    out->size[flat ? 1 : 2] *= slices;
}

uint64_t kiln_footprint_bytes(const kiln_footprint *footprint)
{
    const uint64_t pixel =
        footprint->channels ? footprint->channels * kiln_type_size(footprint->type) : 1;
    return footprint->size[0] * footprint->size[1] * footprint->size[2] * pixel;
}

kiln_status kiln_footprint_check(const kiln_device *device, const kiln_footprint *footprint)
{
    const unsigned storage = footprint->storage;
    if (kiln_storage_is_image(storage)) {
        if (kiln_type_size(footprint->type) == 8)
            return kiln_fail(KILN_ERR_UNSUPPORTED, "images cannot hold 64-bit elements");
        size_t limits[3] = {device->max_image2d[0], device->max_image2d[1], 1};
        if (storage == KILN_STORAGE_IMAGE_BUFFER) limits[0] = device->max_image_buffer;
        if (storage == KILN_STORAGE_IMAGE2D_ARRAY) limits[2] = device->max_image_layers;
        if (storage == KILN_STORAGE_IMAGE3D) memcpy(limits, device->max_image3d, sizeof limits);
        for (unsigned i = 0; i < 3; i++)
            if (footprint->size[i] > limits[i])
                return kiln_fail(KILN_ERR_UNSUPPORTED,
                                 "%s %s %llu passes the device's limit of %zu",
                                 kiln_nth_name(kiln_storage_names, storage),
                                 kiln_nth_name("width\0height\0depth\0", i),
                                 (unsigned long long)footprint->size[i], limits[i]);
    }
    const uint64_t bytes = kiln_footprint_bytes(footprint);
    const uint64_t limit = device->max_allocation < SIZE_MAX ? device->max_allocation : SIZE_MAX;
    if (bytes <= limit) return KILN_OK;
    return kiln_fail(KILN_ERR_UNSUPPORTED, "%llu bytes pass the device's allocation limit of %llu",
                     (unsigned long long)bytes, (unsigned long long)limit);
}

unsigned kiln_image_channels(const kiln_device *device, const kiln_footprint *footprint)
{
    const unsigned wanted = footprint->channels;
    /* A camera's plane is worth having as it is, even where kernels can only read it. */
    const bool exists = kiln_type_is_normalised(footprint->type) ||
                        device->image_channels[footprint->type] & KILN_BIT(wanted);
    return wanted < 3 && exists ? wanted : 4;
}

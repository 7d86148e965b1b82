/* Choices that follow from a description: features, storage and precision. */
#include "device.h"
#include "knowledge.h"

/* The storages are those of the files in templates/classes. */
static const struct class_policy {
    uint8_t storage;
    bool mobile;
    uint16_t workgroup_items;
} policies[KILN_CLASS_END] = {
    [KILN_CLASS_GENERIC] = {KILN_STORAGE_BUFFER, false, 64},
    [KILN_CLASS_CPU] = {KILN_STORAGE_DENSE, false, 256},
    [KILN_CLASS_NVIDIA] = {KILN_STORAGE_DENSE, false, 256},
    [KILN_CLASS_AMD] = {KILN_STORAGE_DENSE, false, 256},
    [KILN_CLASS_INTEL] = {KILN_STORAGE_DENSE, false, 128},
    [KILN_CLASS_APPLE] = {KILN_STORAGE_DENSE, true, 128},
    [KILN_CLASS_ADRENO] = {KILN_STORAGE_IMAGE2D, true, 128},
    [KILN_CLASS_MALI] = {KILN_STORAGE_IMAGE2D, true, 64},
    [KILN_CLASS_POWERVR] = {KILN_STORAGE_IMAGE2D, true, 128},
};

#define IMAGE_FEATURES                                                                             \
    (FEATURE(IMAGES) | FEATURE(IMAGE_BUFFERS) | FEATURE(IMAGE_ARRAYS) | FEATURE(IMAGES_3D) |       \
     FEATURE(READ_WRITE_IMAGES) | FEATURE(IMAGE_FROM_BUFFER))

static const struct class_policy *policy_of(const kiln_device *device, kiln_class device_class)
{
    return &policies[device_class ? device_class : device->device_class];
}

kiln_storage kiln_device_storage(const kiln_device *device, kiln_class device_class)
{
    /* Dense is the one other storage that every class is generated for. The tiled products work
     * in it, so a device that has the local memory for them takes it in place of `buffer`. */
    const kiln_storage preferred = (kiln_storage)policy_of(device, device_class)->storage;
    if (preferred == KILN_STORAGE_BUFFER && device->features & FEATURE(LOCAL_MEMORY) &&
        device->figures[KILN_FIGURE_LOCAL_MEMORY] >= 32 << 10)
        return KILN_STORAGE_DENSE;
    return device->storages & KILN_BIT(preferred) ? preferred : KILN_STORAGE_DENSE;
}

kiln_precision kiln_device_precision(const kiln_device *device, uint64_t features,
                                     kiln_class device_class)
{
    const uint64_t wanted = FEATURE(FP16) | FEATURE(ROUND_TO_NEAREST);
    if (!policy_of(device, device_class)->mobile) return KILN_PRECISION_F32;
    const bool sound = (features & wanted) == wanted && !(device->traits & TRAIT(ROUNDS_TO_ZERO));
    return sound ? KILN_PRECISION_F16 : KILN_PRECISION_MIXED;
}

uint64_t kiln_usual_features(const kiln_device *d)
{
    uint64_t features = FEATURE(IMAGES) | FEATURE(IMAGE_BUFFERS) | FEATURE(IMAGE_ARRAYS);
    if (policy_of(d, d->device_class)->mobile) features |= FEATURE(FP16);
    if (!(d->traits & TRAIT(ROUNDS_TO_ZERO))) features |= FEATURE(ROUND_TO_NEAREST);
    return features;
}

static uint64_t working_features(const kiln_device *d, uint64_t features, uint64_t quirks)
{
    if (quirks & QUIRK(UNLISTED_3D_WRITES)) features |= FEATURE(IMAGES_3D);
    if (quirks & QUIRK(UNLISTED_DOT8)) features |= FEATURE(ARM_DOT8);
    if (quirks & QUIRK(NO_IMAGE_BUFFERS)) features &= ~FEATURE(IMAGE_BUFFERS);
    if (quirks & QUIRK(INACCURATE_FP16)) features &= ~FEATURE(FP16);
    if (!(features & FEATURE(IMAGES))) features &= ~IMAGE_FEATURES;
    /* An embedded profile may have none, and OpenCL 1.1 lacks the call that Kiln makes them by. */
    if (quirks & QUIRK(NO_3D_IMAGES) || !d->max_image3d[2] ||
        (d->id && d->backend == KILN_BACKEND_OPENCL && d->opencl_version < 120))
        features &= ~FEATURE(IMAGES_3D);
    if (d->subgroup_sizes & 16 && d->backend == KILN_BACKEND_OPENCL)
        features |= FEATURE(SUBGROUP_SIZE_16);
    return features;
}

static uint32_t working_storages(uint64_t features, uint64_t quirks)
{
    uint32_t storages = STORAGE(DENSE) | STORAGE(BUFFER);
    if (features & FEATURE(IMAGE_BUFFERS)) storages |= STORAGE(IMAGE_BUFFER);
    if (quirks & QUIRK(NO_IMAGE_TENSORS)) return storages;
    if (features & FEATURE(IMAGES)) storages |= STORAGE(IMAGE2D) | STORAGE(SINGLE_IMAGE2D);
    if (features & FEATURE(IMAGE_ARRAYS) && !(quirks & QUIRK(NO_ARRAY_WRITES)))
        storages |= STORAGE(IMAGE2D_ARRAY);
    if (features & FEATURE(IMAGES_3D)) storages |= STORAGE(IMAGE3D);
    return storages;
}

void kiln_settle_policy(kiln_device *d, kiln_sets *sets)
{
    if (sets->features & FEATURE(FP16) && d->id) {
        sets->quirks &= ~QUIRK(UNLISTED_FP16);
        d->traits |= TRAIT(EXPLICIT_FP16);
    }
    sets->features = working_features(d, sets->features, sets->quirks);
    d->sets = *sets;
    d->features = (uint32_t)sets->features;
    d->quirks = (uint32_t)sets->quirks;
    d->traits &= ~TRAIT(WAVE_32);
    if (d->subgroup_sizes == 32) d->traits |= TRAIT(WAVE_32);
    const struct class_policy *policy = policy_of(d, d->device_class);

    /* Some drivers give an axis more than a whole group may have. */
    const size_t group = (size_t)d->figures[KILN_FIGURE_MAX_WORKGROUP];
    for (size_t i = 0; i < 3; i++)
        if (d->max_items[i] > group) d->max_items[i] = group;
    d->workgroup_items = group < policy->workgroup_items ? (int)group : policy->workgroup_items;
    d->figures[KILN_FIGURE_MAX_IMAGE_WIDTH] = (int64_t)d->max_image2d[0];
    d->figures[KILN_FIGURE_MAX_IMAGE_HEIGHT] = (int64_t)d->max_image2d[1];

    d->storages = working_storages(sets->features, sets->quirks);
    d->storage = kiln_device_storage(d, d->device_class);
    d->storage_reason = d->storage == policy->storage || policy->storage == KILN_STORAGE_BUFFER
                            ? "its class prefers it"
                            : "the images that its class prefers do not work on this driver";
    d->precision = kiln_device_precision(d, sets->features, d->device_class);
}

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
    [KILN_CLASS_AMD] = {KILN_STORAGE_IMAGE_BUFFER, false, 256},
    [KILN_CLASS_INTEL] = {KILN_STORAGE_BUFFER, false, 128},
    [KILN_CLASS_APPLE] = {KILN_STORAGE_BUFFER, true, 128},
    [KILN_CLASS_ADRENO] = {KILN_STORAGE_IMAGE2D, true, 128},
    [KILN_CLASS_MALI] = {KILN_STORAGE_IMAGE2D, true, 64},
    [KILN_CLASS_POWERVR] = {KILN_STORAGE_IMAGE2D, true, 128},
};

#define IMAGE_FEATURES                                                                             \
    (FEATURE(IMAGES) | FEATURE(IMAGE_BUFFERS) | FEATURE(IMAGE_ARRAYS) | FEATURE(IMAGES_3D) |       \
     FEATURE(READ_WRITE_IMAGES) | FEATURE(IMAGE_FROM_BUFFER))

static const struct feature_quirk {
    uint32_t quirk, adds, removes;
} feature_quirks[] = {
    {QUIRK(UNLISTED_3D_WRITES), FEATURE(IMAGES_3D), 0},
    {QUIRK(UNLISTED_DOT8), FEATURE(ARM_DOT8), 0},
    {QUIRK(NO_3D_IMAGES), 0, FEATURE(IMAGES_3D)},
    {QUIRK(NO_IMAGE_BUFFERS), 0, FEATURE(IMAGE_BUFFERS)},
    {QUIRK(INACCURATE_FP16), 0, FEATURE(FP16)},
};

static const struct storage_rule {
    uint32_t storages, needs, barred_by;
} storage_rules[] = {
    {STORAGE(DENSE) | STORAGE(BUFFER), 0, 0},
    {STORAGE(IMAGE_BUFFER), FEATURE(IMAGE_BUFFERS), 0},
    {STORAGE(IMAGE2D) | STORAGE(SINGLE_IMAGE2D), FEATURE(IMAGES), QUIRK(NO_IMAGE_TENSORS)},
    {STORAGE(IMAGE2D_ARRAY), FEATURE(IMAGE_ARRAYS),
     QUIRK(NO_IMAGE_TENSORS) | QUIRK(NO_ARRAY_WRITES)},
    {STORAGE(IMAGE3D), FEATURE(IMAGES_3D), QUIRK(NO_IMAGE_TENSORS)},
};

static const struct class_policy *policy_of(const kiln_device *device, kiln_class device_class)
{
    return &policies[device_class ? device_class : device->device_class];
}

kiln_storage kiln_device_storage(const kiln_device *device, kiln_class device_class)
{
    /* Dense is the one other storage that every class is generated for. */
    const kiln_storage preferred = (kiln_storage)policy_of(device, device_class)->storage;
    return device->storages & KILN_BIT(preferred) ? preferred : KILN_STORAGE_DENSE;
}

kiln_precision kiln_device_precision(const kiln_device *device, kiln_class device_class)
{
    const uint32_t wanted = FEATURE(FP16) | FEATURE(ROUND_TO_NEAREST);
    if (!policy_of(device, device_class)->mobile) return KILN_PRECISION_F32;
    const bool sound =
        (device->features & wanted) == wanted && !(device->traits & TRAIT(ROUNDS_TO_ZERO));
    return sound ? KILN_PRECISION_F16 : KILN_PRECISION_MIXED;
}

void kiln_assume_features(kiln_device *d)
{
    d->features = FEATURE(IMAGES) | FEATURE(IMAGE_BUFFERS) | FEATURE(IMAGE_ARRAYS);
    if (policy_of(d, d->device_class)->mobile) d->features |= FEATURE(FP16);
    if (!(d->traits & TRAIT(ROUNDS_TO_ZERO))) d->features |= FEATURE(ROUND_TO_NEAREST);
}

static void settle_features(kiln_device *d)
{
    if (d->features & FEATURE(FP16) && d->id) d->quirks &= ~QUIRK(UNLISTED_FP16);
    for (size_t i = 0; i < COUNT_OF(feature_quirks); i++)
        if (d->quirks & feature_quirks[i].quirk)
            d->features = (d->features | feature_quirks[i].adds) & ~feature_quirks[i].removes;
    if (!(d->features & FEATURE(IMAGES))) d->features &= ~IMAGE_FEATURES;
    /* An embedded profile may have none, and OpenCL 1.1 lacks the call that Kiln makes them by. */
    if (!d->max_image3d[2] || (d->id && d->opencl_version < 120))
        d->features &= ~FEATURE(IMAGES_3D);
    if (d->subgroup_sizes & 16) d->features |= FEATURE(SUBGROUP_SIZE_16);
    d->traits &= ~TRAIT(WAVE_32);
    if (d->subgroup_sizes == 32) d->traits |= TRAIT(WAVE_32);
}

void kiln_settle_policy(kiln_device *d)
{
    settle_features(d);
    const struct class_policy *policy = policy_of(d, d->device_class);

    /* Some drivers give an axis more than a whole group may have. */
    const size_t group = (size_t)d->figures[KILN_FIGURE_MAX_WORKGROUP];
    for (size_t i = 0; i < 3; i++)
        if (d->max_items[i] > group) d->max_items[i] = group;
    d->workgroup_items = group < policy->workgroup_items ? (int)group : policy->workgroup_items;
    d->figures[KILN_FIGURE_MAX_IMAGE_WIDTH] = (int64_t)d->max_image2d[0];
    d->figures[KILN_FIGURE_MAX_IMAGE_HEIGHT] = (int64_t)d->max_image2d[1];

    d->storages = 0;
    for (size_t i = 0; i < COUNT_OF(storage_rules); i++)
        if (!(storage_rules[i].needs & ~d->features) && !(storage_rules[i].barred_by & d->quirks))
            d->storages |= storage_rules[i].storages;
    d->storage = kiln_device_storage(d, d->device_class);
    d->storage_reason = d->storage == policy->storage
                            ? "its class prefers it"
                            : "the images that its class prefers do not work on this driver";
    d->precision = kiln_device_precision(d, d->device_class);
}

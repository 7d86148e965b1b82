/* What Kiln knows about a device. Include kiln.h, which includes this. */
#ifndef KILN_DEVICE_H
#define KILN_DEVICE_H

#ifndef KILN_H
#error "Include kiln.h instead"
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_device {
    cl_device_id id;
    char platform[128], name[256], vendor[128], version[256], driver[256];
    kiln_class device_class;
    char family[32], model[64]; /* "" where the strings do not tell. */
    uint32_t features, quirks;  /* Sets of KILN_BIT. */
    uint32_t storages;          /* Those that work here. */
    kiln_storage storage;       /* The best of them for this device. */
    kiln_precision precision;
    int64_t figures[KILN_FIGURE_END];
    size_t max_items[3];
    uint64_t max_allocation;
    size_t max_image2d[2], max_image3d[3], max_image_layers, max_image_buffer;
    size_t image_pitch_alignment, image_base_alignment;
    int workgroup_items; /* A good size for a work-group, where the spec names none. */
    int flush_period;    /* Dispatches between flushes. Zero: the driver needs none. */
} kiln_device;

/* Describes up to `capacity` devices, in a stable order, and counts all of them in *count. */
KILN_API kiln_status kiln_device_list(kiln_device *devices, size_t capacity, size_t *count);
KILN_API kiln_status kiln_device_describe(cl_device_id id, kiln_device *out);

#ifdef __cplusplus
}
#endif

#endif

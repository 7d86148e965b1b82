#include "workgroup.h"

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

bool kiln_shrink_workgroup(const kiln_device *device, size_t limit, size_t local[3])
{
    for (bool shrunk = false;; shrunk = true) {
        int axis = -1, largest = 0;
        for (int i = 0; i < 3; i++) {
            if (local[i] > 1 && local[i] > device->max_items[i]) axis = i;
            if (local[i] >= local[largest]) largest = i;
        }
        if (axis < 0 && local[largest] > 1 && (uint64_t)local[0] * local[1] * local[2] > limit)
            axis = largest;
        if (axis < 0) return shrunk;
        local[axis] /= 2;
    }
}

/* A CPU driver compiles a kernel again for each size, so there are few: one item while the range is
 * small enough to balance better that way, and else a row of 16 or of the preferred length. */
static void pick_for_cpu(const kiln_device *device, const size_t items[3], size_t preferred,
                         size_t local[3])
{
    /* A shader's group of one leaves all other lanes idle, which more cores do not make up for. */
    const int64_t cores =
        device->backend == KILN_BACKEND_OPENCL ? device->figures[KILN_FIGURE_COMPUTE_UNITS] : 1;
    const double per_core = (double)items[0] * (double)items[1] * (double)items[2] / (double)cores;
    if (per_core < 512) return;
    int axis = 0;
    while (axis < 2 && items[axis] < 12) axis++;
    const bool long_rows = items[axis] >= 8 * preferred && per_core >= 16.0 * (double)preferred;
    local[axis] = long_rows ? preferred : 16;
}

/* The time that a range takes, in no unit. Groups occupy whole waves and cost something to start,
 * idle compute units save nothing, and short rows coalesce badly. */
static float gpu_cost(const kiln_device *device, const size_t items[3], size_t preferred,
                      const size_t local[3])
{
    const int64_t known_wave = device->figures[KILN_FIGURE_WAVE_SIZE];
    const size_t wave = known_wave > 0 ? (size_t)known_wave : 1;
    float groups = 1;
    for (int i = 0; i < 3; i++) {
        const size_t along = (items[i] + local[i] - 1) / local[i];
        groups *= (float)along;
    }
    const float units = (float)device->figures[KILN_FIGURE_COMPUTE_UNITS];
    const size_t occupied = (local[0] * local[1] * local[2] + wave - 1) / wave * wave;
    return (groups < units ? units : groups) * ((float)occupied + (float)preferred / 4) *
           (1 + 1 / (float)local[0] + 0.125F / (float)local[1]);
}

/* Counts through the sizes that fit, in which each axis is a power of two or the whole of a shorter
 * range. False after the last. */
static bool next_size(const kiln_device *device, const size_t items[3], size_t preferred,
                      size_t size[3])
{
    for (int i = 0; i < 3; i++) {
        const bool room = size[i] < items[i];
        size[i] = smaller(2 * size[i], items[i]);
        if (room && size[i] <= device->max_items[i] && size[0] * size[1] * size[2] <= preferred)
            return true;
        size[i] = 1;
    }
    return false;
}

static void pick_for_gpu(const kiln_device *device, const size_t items[3], size_t preferred,
                         size_t local[3])
{
    float best = gpu_cost(device, items, preferred, local);
    for (size_t size[3] = {1, 1, 1}; next_size(device, items, preferred, size);) {
        const float cost = gpu_cost(device, items, preferred, size);
        if (cost < best) {
            best = cost;
            memcpy(local, size, sizeof size);
        }
    }
}

void kiln_pick_workgroup(const kiln_device *device, const size_t items[3], size_t limit,
                         size_t local[3])
{
    const size_t preferred = smaller((size_t)device->workgroup_items, limit);
    local[0] = local[1] = local[2] = 1;
    if (device->device_class == KILN_CLASS_CPU || device->type == KILN_DEVICE_CPU)
        pick_for_cpu(device, items, preferred, local);
    else
        pick_for_gpu(device, items, preferred, local);
    (void)kiln_shrink_workgroup(device, limit, local);
}

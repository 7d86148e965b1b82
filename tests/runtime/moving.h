/* For the sweeps of failures: moves a tensor of floats in each way that does not block. The
 * includer defines AT_SECOND_TRY. */
#ifndef KILN_TEST_MOVING_H
#define KILN_TEST_MOVING_H

#include "check.h"

static void move_about(kiln_context *context, const kiln_tensor *tensor)
{
    float values[24] = {0};
    const size_t size = (size_t)kiln_tensor_count(tensor) * sizeof *values;
    cl_event read = NULL, written = NULL, fence = NULL;
    kiln_mapping mapping = {0};
    bool done;
    AT_SECOND_TRY(kiln_tensor_read_async(context, tensor, values, size, &read));
    AT_SECOND_TRY(kiln_event_poll(read, &done));
    AT_SECOND_TRY(kiln_event_wait(read));
    AT_SECOND_TRY(kiln_tensor_write_async(context, tensor, values, size, &written));
    AT_SECOND_TRY(kiln_context_fence(context, &fence));
    AT_SECOND_TRY(kiln_event_wait(fence));
    AT_SECOND_TRY(kiln_tensor_map(context, tensor, KILN_MAP_READ | KILN_MAP_WRITE, &mapping));
    AT_SECOND_TRY(kiln_unmap(&mapping));
    CHECK(!mapping.held);
    kiln_event_release(read);
    kiln_event_release(written);
    kiln_event_release(fence);
}

#endif

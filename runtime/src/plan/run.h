/* Enqueues dispatches. */
#ifndef KILN_RUN_H
#define KILN_RUN_H

#include "plan.h"

kiln_status kiln_enqueue(const kiln_context *context, kiln_launch *launch, cl_uint wait_count,
                         const cl_event *wait_list, cl_event *event);

#endif

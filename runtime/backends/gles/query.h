/* What a GL context can do. */
#ifndef KILN_GLES_QUERY_H
#define KILN_GLES_QUERY_H

#include "session.h"

/* Describes the entered session's device, which `number` finds again, and notes its extensions in
 * the session. Below ES 3.1 it fails with KILN_ERR_NO_DEVICE. */
kiln_status kiln_gl_query(kiln_gl_session *s, uint32_t number, kiln_device *device, kiln_sets *sets,
                          kiln_kernel_limits *limits);

#endif

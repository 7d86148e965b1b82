/* An op's life: it is made, planned for its arguments, and destroyed. */
#ifndef KILN_OP_H
#define KILN_OP_H

#include "handles.h"

/* Fails with KILN_ERR_STATE unless the op can run. */
KILN_API kiln_status kiln_check_ready(const kiln_op *op);
void kiln_destroy_ops(kiln_op *list);

#endif

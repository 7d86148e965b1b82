/* Memory for the caller's buffers and tensors. `from` is the one of those that `kind` names. */
#ifndef KILN_API_VIEWS_H
#define KILN_API_VIEWS_H

#include "device/backend.h"

/* Loads and settles it, with f32 for no type. */
kiln_status kiln_view_take(kiln_tensor *view, unsigned kind, const void *from, bool written);
/* As kiln_transfer_as, once the caller's arguments are checked. */
kiln_status kiln_view_copy(const kiln_context *context, unsigned kind, const void *from,
                           size_t size, const kiln_move *wish);

#endif

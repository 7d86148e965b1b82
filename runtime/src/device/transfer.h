/* Blocking copies between packed row-major elements on the host and a view in any storage. */
#ifndef KILN_TRANSFER_H
#define KILN_TRANSFER_H

#include "context.h"

/* `view` is settled. Elements of `data_type` are converted to the view's type. */
kiln_status kiln_upload(const kiln_context *context, const kiln_tensor *view, unsigned lanes,
                        const void *data, unsigned data_type);

#endif

/* Blocking copies between packed row-major elements on the host and a view in any storage. */
#ifndef KILN_TRANSFER_H
#define KILN_TRANSFER_H

#include "backend.h"

/* `view` is settled. Writing converts elements of `data_type`; for reading it is the view's. */
kiln_status kiln_transfer(const kiln_link *link, const kiln_tensor *view, unsigned lanes,
                          void *data, unsigned data_type, bool writing);

#endif

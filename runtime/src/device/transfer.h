/* Copies between packed row-major elements on the host and a view in any storage. */
#ifndef KILN_TRANSFER_H
#define KILN_TRANSFER_H

#include "backend.h"

/* Checks the memory of a settled view that is not empty. Sets all that a move says of the device:
 * the part is the view's whole span. */
kiln_status kiln_aim_move(const kiln_link *link, const kiln_tensor *view, kiln_move *move);

/* `view` is settled, and `wish` has a move's `access`, `host`, `later` and `event`. Writing
 * converts elements of `data_type`; for reading it is the view's. */
kiln_status kiln_transfer_as(const kiln_link *link, const kiln_tensor *view, unsigned data_type,
                             const kiln_move *wish);
/* The same, but it blocks. `lanes` is the number of elements in one unit of the view. */
kiln_status kiln_transfer(const kiln_link *link, const kiln_tensor *view, unsigned lanes,
                          void *data, unsigned data_type, bool writing);

#endif

/* Opens a device through a back end, and settles the defaults for it. */
#ifndef KILN_LINK_H
#define KILN_LINK_H

#include "backend.h"

/* `link` is the back end's `link_size` bytes of zeros. Close it, also after a failure. */
kiln_status kiln_link_open(kiln_link *link, const kiln_driver *backend,
                           const kiln_context_desc *desc, const void *native);
void kiln_link_close(kiln_link *link);
/* Refuses a class, precision or storage that is unknown, or that this device cannot use. */
kiln_status kiln_check_choice(const kiln_link *link, const kiln_op_desc *choice);
/* Ends a message that the device lacks something. Gives KILN_ERR_UNSUPPORTED. */
kiln_status kiln_end_lack(const kiln_link *link);

#endif

/* Edits a program's binary, which on NVIDIA's driver is PTX text. */
#ifndef KILN_CL_SUBSTITUTE_H
#define KILN_CL_SUBSTITUTE_H

#include "device/cache.h"

/* Applies each pair, as in kiln_source, wherever its text occurs. KILN_ERR_BUILD if one occurs
 * nowhere. *binary may move, and stays the caller's to free. */
kiln_status kiln_cl_substitute(kiln_cache_entry **binary, const char *const *pairs);

#endif

/* The checksum of a weights file, as a table of that version has it. */
#ifndef KILN_CHECKSUM_H
#define KILN_CHECKSUM_H

#include "device/backend.h"

uint64_t kiln_checksum(kiln_link *link, unsigned version, kiln_weights weights);

#endif

/* What the importers' fuzz targets share. */
#ifndef KILN_TESTS_FUZZ_IMPORTING_H
#define KILN_TESTS_FUZZ_IMPORTING_H

#include "import/common/output.h"

/* Fails on a message about a place in the importer's Lua, or in the spec that it wrote. */
void import_with_check(bool (*import)(const import_request *, const void *), const char *model,
                       const void *options);

#endif

/* The emitters, in the order in which they run. All but the last add files to the library. */
#ifndef KILN_EMIT_PARTS_H
#define KILN_EMIT_PARTS_H

#include "emit/library.h"

void emit_sources(library *lib);
void emit_manifest(library *lib);
void emit_tables(library *lib);
void emit_header(library *lib);
/* Writes them, or checks them. False after a fault. */
bool emit_files(library *lib);

#endif

/* Stand-ins for the macros that prepare gives a GLES shader, so that its file compiles alone. */
#ifndef KILN_EMIT_SETTINGS_H
#define KILN_EMIT_SETTINGS_H

#include "passes/instance.h"

void put_settings(text *out, const instance *in, const kiln_variant *v, const kiln_dispatch *d);

#endif

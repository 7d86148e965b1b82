/* What the tests do as a program that has GL of its own. */
#ifndef KILN_TEST_HOST_H
#define KILN_TEST_HOST_H

#include "../runtime/check.h"
#include "kiln_gles.h"
#include "spy.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <GLES3/gl32.h>

/* Makes it current. */
EGLContext make_gl_context(void);
void use_gl_context(EGLContext context);
void destroy_gl_context(EGLContext context);

kiln_context *open_own(kiln_context_desc desc);
kiln_context *adopt(kiln_context_desc desc);

/* Keeps the last program that it is given, for the whole process. */
kiln_cache_callbacks one_entry_cache(void);

/* Holds first, first + 1 and so on. */
kiln_buffer make_buffer(kiln_context *context, size_t length, float first);
/* Whether it holds first, first + step and so on. */
bool buffer_is(kiln_context *context, const kiln_buffer *buffer, float first, float step);

/* Whether the spy's trace is that. Starts a new one. */
bool traced(const char *expected);

#endif

/* Compute programs. */
#ifndef KILN_GLES_PROGRAM_H
#define KILN_GLES_PROGRAM_H

#include "object.h"

typedef struct kiln_gl_program {
    kiln_gl_object object;
    GLint uniforms; /* The location of kiln_uniforms. */
} kiln_gl_program;

/* These need the session entered. Release *out, also after a failure. */
kiln_status kiln_gl_compile(kiln_gl_session *s, const char *name, unsigned count,
                            const char *const *pieces, kiln_gl_program **out);
void kiln_gl_use(kiln_gl_session *s, const kiln_gl_program *program);

#endif

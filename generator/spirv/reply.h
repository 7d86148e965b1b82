/* What passes between the generator and kiln-spirv. That reads shaders, each ending in a zero byte,
 * and answers each with a reply and its bytes. */
#ifndef KILN_SPIRV_REPLY_H
#define KILN_SPIRV_REPLY_H

#include <stdint.h>

#define SPIRV_PROGRAM "kiln-spirv"

typedef struct spirv_reply {
    uint32_t accepted; /* The bytes are a module. Otherwise they are glslang's log. */
    uint32_t size;
} spirv_reply;

#endif

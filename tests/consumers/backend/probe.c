/* Prints the back end that it gets, and a number that went to the device and back. */
#include "kiln.h"

#include <stdio.h>

#ifdef REGISTER
void REGISTER(void);
#endif

int probe(void)
{
#ifdef REGISTER
    REGISTER();
#endif
    kiln_context *context;
    kiln_buffer buffer = {.length = 1};
    float sent = 7, got = 0;
    if (kiln_context_create(&(kiln_context_desc){.backend = KILN_BACKEND_ANY}, &context) ||
        kiln_buffer_alloc(context, &buffer) ||
        kiln_buffer_write(context, &buffer, &sent, sizeof sent) ||
        kiln_buffer_read(context, &buffer, &got, sizeof got)) {
        puts(kiln_error_message());
        return 1;
    }
    printf("%d %g\n", (int)kiln_context_get_info(context)->device->backend, got);
    kiln_buffer_free(&buffer);
    kiln_context_destroy(context);
    return 0;
}

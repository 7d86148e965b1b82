/* CMake links this into whatever links a back end, which it registers before main, or a library
 * with BACKENDS, which it declares. A linker would drop it from an archive, and drop a shared
 * library that nothing calls. */
#ifdef KILN_DECLARED
#include <stdint.h>
void kiln_declare_backends(uint32_t backends);
#else
void KILN_REGISTER(void);
#endif

#ifndef _MSC_VER
/* Before the constructors of the program's own objects, which may make a context. */
__attribute__((constructor(101)))
#endif
static void
hook(void)
{
#ifdef KILN_DECLARED
    kiln_declare_backends(KILN_DECLARED);
#else
    KILN_REGISTER();
#endif
}

#ifdef _MSC_VER
#pragma section(".CRT$XCT", read)
__declspec(allocate(".CRT$XCT")) void (*KILN_HOOK)(void) = hook;
#endif

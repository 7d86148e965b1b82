/* CMake links this into whatever links a back end, which it registers before main. A linker would
 * drop it from an archive, and drop a shared library that nothing calls. */
void KILN_REGISTER(void);

#ifdef _MSC_VER
#pragma section(".CRT$XCT", read)
__declspec(allocate(".CRT$XCT")) void (*KILN_HOOK)(void) = KILN_REGISTER;
#else
/* Before the constructors of the program's own objects, which may make a context. */
__attribute__((constructor(101))) static void hook(void)
{
    KILN_REGISTER();
}
#endif

/* Stands in for Android's ways to reach a driver, here the fake one at the path DRIVER. */
#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

#ifdef WRAPPER
static void *driver;

void enableOpenCL(void)
{
    driver = dlopen(DRIVER, RTLD_NOW);
}

void *loadOpenCLPointer(const char *name)
{
    return driver ? dlsym(driver, name) : NULL;
}
#else
void *android_load_sphal_library(const char *name, int flags)
{
    return strstr(name, "/system/vendor/") && strstr(name, "/libPVROCL.so") ? dlopen(DRIVER, flags)
                                                                            : NULL;
}
#endif

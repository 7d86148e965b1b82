/* Defines the OpenCL functions that the runtime calls, each as a call into the library that is
 * found at the first of them. The build renames each clX to kiln_clX throughout the runtime, so a
 * program may still link OpenCL, or load it by itself. */
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include "kiln.h"
#include "library.h"

#define STATUS(name, parameters, arguments) kiln_function name;
#define MAKER(type, name, parameters, arguments) kiln_function name;
static struct {
#include "functions.h"
} driver;
#undef STATUS
#undef MAKER

static void load(void)
{
    if (!kiln_driver_open()) return;
#define STATUS(name, parameters, arguments) driver.name = kiln_driver_function(#name);
#define MAKER(type, name, parameters, arguments) driver.name = kiln_driver_function(#name);
#include "functions.h"
#undef STATUS
#undef MAKER
}

static void load_once(void)
{
    static kiln_once once = KILN_ONCE_INIT;
    kiln_call_once(&once, load);
}

/* A function that is missing fails like any other call. With no library at all the first is
 * clGetPlatformIDs, whose failure the runtime reports as KILN_ERR_NO_DEVICE. */
// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and parameter lists.
#define STATUS(name, parameters, arguments)                                                        \
    cl_int CL_API_CALL name parameters                                                             \
    {                                                                                              \
        load_once();                                                                               \
        return driver.name ? ((cl_int(CL_API_CALL *) parameters)driver.name)arguments              \
                           : CL_INVALID_OPERATION;                                                 \
    }
#define MAKER(type, name, parameters, arguments)                                                   \
    type CL_API_CALL name parameters                                                               \
    {                                                                                              \
        load_once();                                                                               \
        if (driver.name) return ((type(CL_API_CALL *) parameters)driver.name)arguments;            \
        if (errcode_ret) *errcode_ret = CL_INVALID_OPERATION;                                      \
        return NULL;                                                                               \
    }
// NOLINTEND(bugprone-macro-parentheses)
#include "functions.h"

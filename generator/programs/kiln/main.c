/* `kiln`: the generator. It needs no OpenCL driver. */
#include "programs/common/options.h"
#include "programs/kiln/classify.h"
#include "programs/kiln/generate.h"
#include "programs/kiln/import.h"

#include <stdlib.h>
#include <string.h>

static int dispatch(int argc, char **argv)
{
    static const char *const names[] = {"generate", "show", "classify", "import"};
    static int (*const mains[])(int, char **) = {generate_main, show_main, classify_main,
                                                 import_main};
    text_list words = {0};
    const command kiln = {
        "kiln",
        "COMMAND [OPTION]...",
        "Expands OpenCL kernel specs into sources and tables for each class of device.\n\n"
        "  generate   Write a C library from specs\n"
        "  show       Print a spec's resolved source and argument table\n"
        "  classify   Tell a device's class, family and model from its strings\n"
        "  import     Turn an ONNX or GGUF model into a pipeline\n\n"
        "Each command has a --help of its own.",
        (const option[]){{0}},
        .operand = "COMMAND",
        .operands = &words,
    };

    const int status = options_parse(&kiln, argc < 2 ? argc : 2, argv);
    options_free(&kiln);
    if (status != OPTIONS_PARSED) return status;
    const name_set commands = {"command", names, .count = sizeof names / sizeof *names};
    const int found = options_pick(&commands, argv[1], strlen(argv[1]));
    return found < 0 ? options_misused(&kiln) : mains[found](argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    return report_exit(dispatch(argc, argv));
}

/* `kiln-run`: generates one op in memory, and runs it through the runtime. */
#include "base/files.h"
#include "programs/kiln-run/compare.h"
#include "programs/kiln-run/devices.h"
#include "programs/kiln-run/open.h"
#include "programs/kiln-run/plan.h"
#include "programs/kiln-run/profile.h"
#include "programs/kiln-run/runs.h"
#include "programs/kiln-run/tune.h"

#include <stdlib.h>
#include <string.h>

typedef struct actions {
    bool plan, bench, compare, tune;
    tune_options tuning;
} actions;

static bool show_plan(const job *j, kiln_op *op, actions wanted)
{
    if (j->request->later_count && (wanted.plan || wanted.bench)) printf("run %zu:\n", j->run + 1);
    return !wanted.plan || print_plan(op, NULL);
}

/* Outputs come before timing, which changes a read_write argument again. */
static bool run_all(const job_request *request, actions wanted, bool writing)
{
    job j;
    kiln_op *op = NULL;
    bool ok = job_open(request, &j) && job_start(&j, &op);
    while (ok) {
        ok = show_plan(&j, op, wanted);
        if (ok && writing) ok = succeeded(kiln_op_run(op, NULL)) && job_draft(&j);
        if (ok && wanted.bench) ok = profile_print(&j, op);
        if (j.run == request->later_count) break;
        ok = ok && runs_advance(&j, op);
    }
    ok = ok && job_commit(&j);
    kiln_op_destroy(op);
    job_close(&j);
    return ok;
}

static bool run(const job_request *request, actions wanted)
{
    const bool writing = job_writes(request);
    if (wanted.compare && !compare_with_f32(request)) return false;
    /* Timing would also change the state that the next run finds. */
    if (writing && wanted.bench && request->later_count)
        return run_all(request, wanted, false) && run_all(request, (actions){0}, true);
    return !(writing || wanted.plan || wanted.bench) || run_all(request, wanted, writing);
}

/* What else was asked for then runs with the tuner's file before any other. */
static bool tune_and_run(const job_request *asked, actions wanted)
{
    if (!tune(asked, &wanted.tuning)) return false;
    job_request request = *asked;
    const text_list given = request.from.tunings;
    const char **files = (const char **)calloc(given.count + 1, sizeof *files);
    if (!files) return REPORT_FAILURE("out of memory");
    files[0] = wanted.tuning.path;
    for (size_t i = 0; i < given.count; i++) files[i + 1] = given.items[i];
    request.from.tunings = (text_list){files, given.count + 1};
    const bool ok = run(&request, wanted);
    free((void *)files);
    return ok;
}

static bool check_pairs(const text_list *words, const char *option, const char *value)
{
    for (size_t i = 0; i < words->count; i++)
        if (!strchr(words->items[i], '='))
            return REPORT_FAILURE("%s takes ARG=%s, not '%s'", option, value, words->items[i]);
    return true;
}

static bool check_usage(const job_request *request, actions wanted)
{
    if (!job_writes(request) && !wanted.plan && !wanted.bench && !wanted.compare && !wanted.tune)
        return REPORT_FAILURE("nothing to do: give --out, --plan, --bench, --compare or --tune");
    if (wanted.compare && request->only.precision == KILN_PRECISION_F32)
        return REPORT_FAILURE("--compare goes with --precision mixed or f16");
    if (!wanted.tune && (wanted.tuning.path || wanted.tuning.budget))
        return REPORT_FAILURE("--tune-out and --budget go with --tune");
    if (request->later_count && (wanted.compare || wanted.tune))
        return REPORT_FAILURE("--compare and --tune take one run, with no --then");
    for (size_t i = 0; i <= request->later_count; i++) {
        const job_run words = job_run_of(request, i);
        if (!check_pairs(&words.inputs, "--in", "FILE") ||
            !check_pairs(&words.settings, "--set", "VALUE") ||
            !check_pairs(&words.outputs, "--out", "FILE"))
            return false;
    }
    return true;
}

/* Before any work, since a search may take minutes. */
static bool check_outputs(const text_list *outputs, actions wanted)
{
    for (size_t i = 0; i < outputs->count; i++) {
        const char *path = strchr(outputs->items[i], '=') + 1;
        if (!file_check_format(path)) return false;
        if (wanted.tune && path_same(path, wanted.tuning.path))
            return REPORT_FAILURE("%s is the tuning file too; give each its own file", path);
    }
    return true;
}

static int run_main(int argc, char **argv)
{
    job_request request = {.only = {.backend = BACKEND_UNSET,
                                    .precision = KILN_PRECISION_F32,
                                    .storage = KILN_STORAGE_DENSE}};
    actions wanted = {0};
    run_cutter cutter = {.request = &request};
    const option options[] = {
        {"--in", "ARG=FILE", "Read an input from a .npy file or a picture",
         .list = &request.inputs},
        {"--out", "ARG=FILE", "Write an output to one", .list = &request.outputs},
        {"--set", "ARG=VALUE", "A number, true, a list 1,2,3, a shape 2x3, or a type",
         .list = &request.settings},
        {"--then", NULL, "Run the same op again, with the --in, --set and --out that follow",
         .act = runs_start_next, .user = &cutter},
        {"--reset", NULL, "Set the state to zeros before this run", .act = runs_reset,
         .user = &cutter},
        {"--backend", "NAME", "The API to run on; by default opencl",
         .choice = &request.only.backend, .among = &backend_choices},
        {"--device", "N|TEXT", "A number from `kiln-run devices`, or part of a name",
         .text = &request.device},
        SELECTION_OPTIONS(request.only, "By default the device's"),
        SOURCES_OPTIONS(request.from),
        {"--variant", "NAME", "Take only this variant", .text = &request.variant},
        {"--unfused", NULL, "Give each step of a pipeline its own dispatch",
         .flag = &request.unfused},
        {"--fast-math", NULL, "Let the driver trade accuracy for speed",
         .flag = &request.fast_math},
        {"--cache", "DIR", "Keep compiled programs here", .text = &request.cache_dir},
        {"--compile-threads", "N", "By default one for each processor, up to 16",
         .count = &request.compile_threads},
        {"--plan", NULL, "Print one line for each dispatch", .flag = &wanted.plan},
        {"--bench", NULL, "Time each dispatch, and a whole run", .flag = &wanted.bench},
        {"--compare", NULL, "Run in f32 too, and find the first step that halves break",
         .flag = &wanted.compare},
        {"--tune", NULL, "Search for the fastest variant and params", .flag = &wanted.tune},
        {"--tune-out", "FILE", "The tuning file to update; by default tuning.yaml",
         .text = &wanted.tuning.path},
        {"--budget", "SECONDS", "How long to search; by default 60", .text = &wanted.tuning.budget},
        {0},
    };
    const command kiln_run = {
        "kiln-run",
        "SPEC... [--in ARG=FILE]... [--set ARG=VALUE]... [--out ARG=FILE]... [OPTION]...",
        "Runs the last op or pipeline of a spec, or std/NAME, on a device.\n"
        "`kiln-run devices` lists the devices.",
        options,
        .operand = "SPEC",
        .more_operands = true,
        .operands = &request.from.specs,
    };

    int status = options_parse(&kiln_run, argc, argv);
    const text_list outputs = request.outputs;
    runs_cut(&cutter);
    if (status == OPTIONS_PARSED && !(check_usage(&request, wanted) && tune_settle(&wanted.tuning)))
        status = options_misused(&kiln_run);
    if (status == OPTIONS_PARSED && !check_outputs(&outputs, wanted)) status = EXIT_FAILURE;
    request.profiling = wanted.bench;
    const bool reports = wanted.plan || wanted.bench || wanted.tune || wanted.compare;
    if (status == OPTIONS_PARSED && !settle_backend(&request, reports)) status = EXIT_FAILURE;
    if (status == OPTIONS_PARSED)
        status = (wanted.tune ? tune_and_run : run)(&request, wanted) ? EXIT_SUCCESS : EXIT_FAILURE;
    options_free(&kiln_run);
    arena_free(&cutter.pool);
    return status;
}

int main(int argc, char **argv)
{
    report_program = "kiln-run";
    const bool devices = argc > 1 && strcmp(argv[1], "devices") == 0;
    return report_exit(devices ? devices_main(argc - 1, argv + 1) : run_main(argc, argv));
}

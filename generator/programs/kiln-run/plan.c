#include "programs/kiln-run/plan.h"

#include "programs/kiln-run/job.h"

#include <stdio.h>

void print_name(const char *name)
{
    for (; *name; name++) putchar((unsigned char)*name < ' ' ? '?' : *name);
}

static void print_dispatch(const kiln_dispatch_info *d)
{
    print_name(d->steps);
    printf(": variant %s%s%s", d->variant->name, *d->dispatch->name ? "/" : "", d->dispatch->name);
    if (d->variant->params && *d->variant->params) printf(" (%s)", d->variant->params);
    printf(", global %zux%zux%zu", d->global[0], d->global[1], d->global[2]);
    if (d->local[0]) printf(", local %zux%zux%zu", d->local[0], d->local[1], d->local[2]);
    putchar('\n');
}

/* The compiler's log is indented, so that each line at the margin stays one of the plan's. */
static void print_failure(const kiln_build_failure *failure)
{
    print_name(failure->steps);
    printf(": passed over %s", failure->variant->name);
    if (failure->variant->params && *failure->variant->params)
        printf(" (%s)", failure->variant->params);
    const char *lead = ", because ";
    for (const char *line = failure->message; *line; line += strspn(line, "\r\n")) {
        const size_t length = strcspn(line, "\r\n");
        printf("%s%.*s\n", lead, (int)length, line);
        line += length;
        lead = "    ";
    }
}

bool print_plan(const kiln_op *op, const double *microseconds)
{
    kiln_op_info info;
    if (!succeeded(kiln_op_get_info(op, &info))) return false;
    for (const kiln_build_failure *f = kiln_op_get_build_failures(op); f; f = f->next)
        print_failure(f);
    double total = 0;
    for (size_t i = 0; microseconds && i < info.dispatch_count; i++) total += microseconds[i];

    for (size_t i = 0; i < info.dispatch_count; i++) {
        kiln_dispatch_info d;
        if (!succeeded(kiln_op_get_dispatch(op, i, &d))) return false;
        if (d.once || !d.global[0] || !d.global[1] || !d.global[2]) continue;
        if (microseconds)
            printf("%10.1f %5.1f%%  ", microseconds[i],
                   total > 0 ? 100 * microseconds[i] / total : 0);
        print_dispatch(&d);
    }
    return true;
}

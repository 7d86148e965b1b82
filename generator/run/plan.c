#include "run/plan.h"

#include "run/job.h"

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

bool print_plan(const kiln_op *op, const double *microseconds)
{
    kiln_op_info info;
    if (!succeeded(kiln_op_get_info(op, &info))) return false;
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

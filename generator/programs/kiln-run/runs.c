#include "programs/kiln-run/runs.h"

#include "programs/kiln-run/assign.h"
#include "programs/kiln-run/objects.h"

#include <string.h>

void runs_start_next(void *cutter)
{
    run_cutter *c = cutter;
    const job_request *all = c->request;
    PUSH(&c->pool, c->later, (job_run){all->inputs, all->settings, all->outputs, false});
}

/* The first run starts from zeros anyway. */
void runs_reset(void *cutter)
{
    run_cutter *c = cutter;
    if (c->later.count) c->later.items[c->later.count - 1].reset = true;
}

/* `run` has the count of the words before it. */
static void move_tail(text_list *all, text_list *run)
{
    const size_t start = run->count;
    *run = (text_list){all->items ? all->items + start : NULL, all->count - start};
    all->count = start;
}

void runs_cut(run_cutter *cutter)
{
    job_request *request = cutter->request;
    for (size_t i = cutter->later.count; i--;) {
        job_run *run = &cutter->later.items[i];
        move_tail(&request->inputs, &run->inputs);
        move_tail(&request->settings, &run->settings);
        move_tail(&request->outputs, &run->outputs);
    }
    request->later = cutter->later.items;
    request->later_count = cutter->later.count;
}

bool runs_advance(job *j, kiln_op *op)
{
    for (size_t i = 0; i < j->value_count; i++) {
        job_value *value = &j->values[i];
        array_free(&value->host);
        kiln_tensor_free(&value->view);
        *value = (job_value){.view = {.type = value->view.type, .storage = value->view.storage}};
    }
    memset(j->args, 0, j->table->args_size);
    const job_run run = job_run_of(j->request, ++j->run);
    const bool ok = assign_values(j) && bind_values(j) &&
                    succeeded(kiln_update(op, j->table, j->args)) &&
                    (!run.reset || succeeded(kiln_op_reset(op)));
    if (!ok) report_as("note", "that was run %zu", j->run + 1);
    return ok;
}

/* The one-call form. The context keeps an op for each set of shapes that was called lately. A
 * thread takes an op out of that list while it uses it, so threads never share kernels. */
#include "base/error.h"
#include "op.h"
#include "plan/bind.h"
#include "plan/resize.h"

/* Past either bound, the ops that were used longest ago go. The newest always stays, and so does
 * any with state. */
#define MAX_IDLE_OPS 256
#define MAX_IDLE_BYTES ((uint64_t)512 << 20)

/* An op with state takes any arguments, so that the state goes on. */
static bool serves(const kiln_op *op, const void *args)
{
    return op->state || (kiln_plan_suits(op->plan, args) && kiln_has_fixed_sizes(op->plan, args));
}

static kiln_op *take_idle_op(kiln_context *context, const kiln_op_table *table, const void *args)
{
    kiln_lock_take(&context->lock);
    kiln_op **link = &context->idle_ops;
    while (*link && !((*link)->table == table && serves(*link, args))) link = &(*link)->next;
    kiln_op *op = *link;
    if (op) *link = op->next;
    kiln_lock_give(&context->lock);
    return op;
}

/* Only a new op can take the list past its bounds. */
static void return_op(kiln_context *context, kiln_op *op, bool is_new)
{
    kiln_op *surplus = NULL;
    kiln_lock_take(&context->lock);
    op->next = context->idle_ops;
    context->idle_ops = op;
    uint64_t bytes = 0;
    kiln_op **link = &op->next;
    for (int count = 2; is_new && *link; count++) {
        kiln_op *older = *link;
        if (!older->state)
            bytes += older->plan->info.shared_bytes + older->plan->info.persistent_bytes;
        if (older->state || (count <= MAX_IDLE_OPS && bytes <= MAX_IDLE_BYTES)) {
            link = &older->next;
        } else {
            *link = older->next;
            older->next = surplus;
            surplus = older;
        }
    }
    kiln_lock_give(&context->lock);
    kiln_destroy_ops(surplus);
}

kiln_status kiln_call(kiln_context *context, const kiln_op_table *table, const void *args)
{
    if (!context || !table || !args) return kiln_null_argument();
    kiln_op *op = take_idle_op(context, table, args);
    const bool is_new = !op;
    if (is_new) KILN_TRY(kiln_op_create(context, table, NULL, &op));
    op->borrowing = true;
    kiln_status status = kiln_update(op, table, args);
    if (status == KILN_OK) status = kiln_op_run(op, NULL);
    if (op->plan || op->state)
        return_op(context, op, is_new);
    else
        kiln_op_destroy(op);
    return status;
}

void kiln_context_clear(kiln_context *context)
{
    if (!context) return;
    kiln_lock_take(&context->lock);
    kiln_op *idle = context->idle_ops;
    context->idle_ops = NULL;
    kiln_lock_give(&context->lock);
    kiln_destroy_ops(idle);
}

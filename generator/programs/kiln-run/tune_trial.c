#include "programs/kiln-run/tune_trial.h"

#include "programs/kiln-run/assign.h"
#include "programs/kiln-run/bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 9, ALLOWED_LOSSES = 1, MAX_BATCH = 256, LEAKY_BATCH = 8 };
static const double batch_seconds = 2e-3, long_race_seconds = 0.5, plain_factor = 2;
/* A rival wins a round only by this much, since less is noise. */
static const double winning_share = 0.97;

static size_t size_of(const array *a)
{
    return array_size(a->type, &a->shape);
}

/* Outputs may be hundreds of megabytes, and most are floats. */
static double real_at(const array *a, size_t index)
{
    return a->type == KILN_F32 ? ((const float *)a->data)[index] : array_get(a, index);
}

/* Runs from the same starting state each time, and reads every output into `got`. */
static bool run_afresh(judge *by, trial *t)
{
    const job *j = by->j;
    bool ok = true;
    for (size_t i = 0; ok && i < j->table->arg_count; i++) {
        const array *before = &by->outputs[i].before;
        ok = !before->data || succeeded(kiln_tensor_write(j->context, &j->values[i].view,
                                                          before->data, size_of(before)));
    }
    const double start = bench_now();
    ok = ok && succeeded(kiln_op_run(t->op, NULL)) && succeeded(kiln_context_finish(j->context));
    t->seconds = bench_now() - start;
    for (size_t i = 0; ok && i < j->table->arg_count; i++) {
        const array *got = &by->outputs[i].got;
        ok = !got->data ||
             succeeded(kiln_tensor_read(j->context, &j->values[i].view, got->data, size_of(got)));
    }
    return ok;
}

/* What is only written starts as NaN or -1, so that an element left unwritten shows. */
static bool watch_output(const job *j, size_t index, struct judged_output *out)
{
    const kiln_arg *arg = &j->table->args[index];
    const job_value *value = &j->values[index];
    const int type = (int)value->view.type;
    if (!array_alloc(&out->before, type, &value->shape, arg->name) ||
        !array_alloc(&out->expected, type, &value->shape, arg->name) ||
        !array_alloc(&out->got, type, &value->shape, arg->name))
        return false;
    if (arg->flags & KILN_ARG_READ)
        return succeeded(
            kiln_tensor_read(j->context, &value->view, out->before.data, size_of(&out->before)));
    memset(out->before.data, 0xff, size_of(&out->before));
    return true;
}

static void expect_what_it_got(struct judged_output *output)
{
    const array *got = &output->got;
    memcpy(output->expected.data, got->data, size_of(got));
    double sum = 0;
    for (size_t i = 0; i < got->count; i++) {
        const double size = fabs(real_at(got, i));
        if (isfinite(size)) sum += size;
    }
    output->typical = sum / fmax((double)got->count, 1);
}

bool judge_open(const job *j, judge *out, trial *usual)
{
    *usual = (trial){0};
    *out = (judge){j, calloc(j->table->arg_count + 1U, sizeof *out->outputs)};
    if (!out->outputs) return REPORT_FAILURE("out of memory");
    for (size_t i = 0; i < j->table->arg_count; i++) {
        const bool written = j->table->args[i].flags & KILN_ARG_WRITE && j->values[i].view.mem;
        if (written && !watch_output(j, i, &out->outputs[i])) return false;
    }
    if (!succeeded(kiln_prepare(j->context, j->table, j->args, NULL, &usual->op)) ||
        !run_afresh(out, usual))
        return false;
    for (size_t i = 0; i < j->table->arg_count; i++) {
        if (out->outputs[i].got.data) expect_what_it_got(&out->outputs[i]);
    }
    return true;
}

void judge_close(judge *by)
{
    for (size_t i = 0; by->outputs && i < by->j->table->arg_count; i++) {
        array_free(&by->outputs[i].before);
        array_free(&by->outputs[i].expected);
        array_free(&by->outputs[i].got);
    }
    free(by->outputs);
}

/* Floats may differ as another order of summing makes them: by a small part of the element, plus
 * that part of the typical one. */
static bool agree(const struct judged_output *output, kiln_precision precision)
{
    const array *expected = &output->expected, *got = &output->got;
    if (memcmp(expected->data, got->data, size_of(got)) == 0) return true;
    if (element_types[got->type].kind != 'f') return false;
    const double half_part = precision == KILN_PRECISION_F16 ? 1e-2 : 2e-3;
    const double part = got->type == KILN_F32 ? 1e-4 : half_part;
    for (size_t i = 0; i < got->count; i++) {
        const double want = real_at(expected, i), have = real_at(got, i);
        if (isfinite(want) && fabs(have - want) <= part * (fabs(want) + output->typical)) continue;
        if (have != want && !(isnan(have) && isnan(want))) return false;
    }
    return true;
}

verdict trial_open(judge *by, const char *text, trial *out)
{
    const job *j = by->j;
    *out = (trial){0};
    compile_request request = job_compile_request(j);
    request.may_be_empty = true;
    request.trial = text;
    if (!compile(&request, &out->compiled)) return VERDICT_BROKEN;
    const kiln_op_table *table = out->compiled.ops[out->compiled.op_count - 1].table;
    if (!table->variant_count) return VERDICT_UNSUITED;
    const kiln_status status = kiln_prepare(j->context, table, j->args, NULL, &out->op);
    if (status == KILN_ERR_UNSUPPORTED || status == KILN_ERR_ARGUMENT) return VERDICT_UNSUITED;
    if (status != KILN_OK || !run_afresh(by, out)) return VERDICT_BROKEN;
    for (size_t i = 0; i < j->table->arg_count; i++) {
        const struct judged_output *output = &by->outputs[i];
        if (output->got.data && !agree(output, (kiln_precision)j->request->only.precision))
            return VERDICT_WRONG;
    }
    return VERDICT_RIGHT;
}

void trial_close(trial *t)
{
    kiln_op_destroy(t->op);
    compile_free(&t->compiled);
    *t = (trial){0};
}

/* The clock is the host's, around a batch of runs. That needs no profiling queue, which hangs or
 * aborts on some drivers, and no event times, which are wrong on others. */
static bool time_batch(const job *j, trial *t)
{
    const int most =
        j->sets.quirks & KILN_WIDE_BIT(KILN_QUIRK_TUNING_LEAKS) ? LEAKY_BATCH : MAX_BATCH;
    const int runs = (int)fmin(most, ceil(batch_seconds / fmax(t->seconds, 1e-9)));
    const double start = bench_now();
    for (int i = 0; i < runs; i++)
        if (!succeeded(kiln_op_run(t->op, NULL))) return false;
    if (!succeeded(kiln_context_finish(j->context))) return false;
    t->seconds = (bench_now() - start) / runs;
    return true;
}

bool trial_race(const job *j, trial *holder, trial *rival)
{
    rival->won = false;
    /* A first run may include compiling, but not a second of it for a hundredfold gap. */
    if (rival->seconds > 1 + 100 * holder->seconds) return true;
    double held[ROUNDS], rivalled[ROUNDS];
    const double start = bench_now();
    size_t rounds = 0, losses = 0;
    while (rounds < ROUNDS && losses <= ALLOWED_LOSSES) {
        if (!time_batch(j, holder)) return false;
        held[rounds] = holder->seconds;
        if (!time_batch(j, rival)) return false;
        rivalled[rounds] = rival->seconds;
        const double share = rivalled[rounds] / held[rounds];
        losses += !(share < winning_share);
        rounds++;
        /* Slow kernels get no more rounds than it takes to see a gap that noise cannot make. */
        const bool plain =
            share > plain_factor || (share * plain_factor < 1 && rounds > 1 && !losses);
        if (plain && bench_now() - start > long_race_seconds) break;
    }
    rival->won = losses <= ALLOWED_LOSSES && 2 * losses < rounds;
    holder->seconds = bench_middle(held, rounds);
    rival->seconds = bench_middle(rivalled, rounds);
    return true;
}

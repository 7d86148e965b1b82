/* What is recorded, when it is recorded again, and what stays intact while work is in flight. */
#include "helpers.h"
#include "v.h"

#include <pthread.h>

enum { LENGTH = 100 };

static void run(kiln_op *op)
{
    OK(kiln_op_run(op, NULL));
}

static size_t barriers_of(kiln_context *context, const kiln_op_table *table, const void *args)
{
    kiln_op *op = prepare(context, table, args);
    spy.inner_barriers = CALLS(CmdPipelineBarrier) = CALLS(QueueSubmit) = 0;
    run(op);
    run(op);
    kiln_op_destroy(op);
    CHECK(CALLS(CmdPipelineBarrier) == spy.inner_barriers + 1 && CALLS(QueueSubmit) == 2);
    return spy.inner_barriers;
}

static void barriers_follow_from_access(void)
{
    spy.alignment = 256;
    kiln_context *context = open_context((kiln_context_desc){0});
    kiln_buffer src = make_ramp(context, LENGTH, 0, 1), one = make_ramp(context, LENGTH, 0, 0),
                two = make_ramp(context, LENGTH, 0, 0);
    CHECK(barriers_of(context, &v_apart_table, &(v_apart_args){src, one, two}) == 0);
    CHECK(is_ramp(context, &one, 0, 1) && is_ramp(context, &two, 0, 2));
    CHECK(barriers_of(context, &v_relay_table, &(v_relay_args){src, two, one}) == 3);
    CHECK(is_ramp(context, &one, 0, 2) && is_ramp(context, &two, 0, 1));
    CHECK(barriers_of(context, &v_diamond_table, &(v_diamond_args){src, one}) == 1);
    CHECK(is_ramp(context, &one, 0, 3));

    /* The two intermediates that are live at once start on the device's alignment. */
    kiln_op *op = prepare(context, &v_diamond_table, &(v_diamond_args){src, one});
    kiln_op_info info;
    OK(kiln_op_get_info(op, &info));
    CHECK(info.shared_bytes == 2 * 512);
    kiln_op_destroy(op);
    kiln_buffer_free(&src);
    kiln_buffer_free(&one);
    kiln_buffer_free(&two);
    close_context(context);
}

static void a_ring_of_buffers_is_recorded_once(bool one_call)
{
    kiln_context *context = open_context((kiln_context_desc){0});
    kiln_buffer x = make_ramp(context, LENGTH, 0, 1), ring[4];
    for (size_t i = 0; i < COUNT(ring); i++) ring[i] = make_ramp(context, LENGTH, (float)i, 0);
    kiln_op *op = prepare(context, &v_saxpy_table, &(v_saxpy_args){1, x, ring[0]});
    CALLS(BeginCommandBuffer) = CALLS(UpdateDescriptorSets) = 0;
    for (size_t i = 0; i < 100; i++) {
        const v_saxpy_args args = {1, x, ring[i % COUNT(ring)]};
        OK(one_call ? v_saxpy(context, &args) : v_saxpy_update(op, &args));
        if (!one_call) run(op);
    }
    CHECK(CALLS(BeginCommandBuffer) == 4 && CALLS(UpdateDescriptorSets) == 4 * 2);
    for (size_t i = 0; i < COUNT(ring); i++) {
        CHECK(is_ramp(context, &ring[i], (float)i, 25));
        kiln_buffer_free(&ring[i]);
    }
    kiln_buffer_free(&x);
    kiln_op_destroy(op);
    close_context(context);
}

/* The one-call form retains nothing, so a new buffer may have the address of the last. */
static void memory_that_is_made_anew_is_bound_anew(void)
{
    kiln_context *context = open_context((kiln_context_desc){0});
    for (int i = 0; i < 20; i++) {
        v_sum_args args = {.first = make_ramp(context, LENGTH, (float)i, 1),
                           .dst = make_ramp(context, LENGTH, 0, 0)};
        OK(v_sum(context, &args));
        CHECK(is_ramp(context, &args.dst, (float)i, 1));
        kiln_buffer_free(&args.first);
        kiln_buffer_free(&args.dst);
    }
    close_context(context);
}

static void updates_leave_runs_in_flight_alone(const kiln_op_table *table, bool card)
{
    spy.card = card;
    kiln_context *context = open_context((kiln_context_desc){0});
    kiln_buffer x[2] = {make_ramp(context, LENGTH, 0, 1), make_ramp(context, LENGTH, 1, 0)};
    v_saxpy_args args = {0, x[0], make_ramp(context, LENGTH, 0, 0)};
    kiln_op *op = prepare(context, table, &args);
    kiln_dispatch_info info;
    OK(kiln_op_get_dispatch(op, 0, &info));
    const bool buffered = info.dispatch->source->shader->flags & KILN_SHADER_UNIFORM_BUFFER;
    CHECK(buffered == (table == &v_wide_saxpy_table) &&
          !spy.bytes[SPY_WINDOW] == !(buffered && card));

    spy.holding = true;
    CALLS(UpdateDescriptorSets) = 0;
    for (size_t i = 1; i <= 30; i++) {
        args.a = (float)i;
        args.x = x[i > 20];
        OK(kiln_update(op, table, &args));
        run(op);
        CHECK(spy.held == (i - 1) % 8 + 1); /* It waits only when all eight are in use. */
        CHECK(i != 20 || CALLS(UpdateDescriptorSets) == 8 * (buffered ? 3 : 2));
    }
    kiln_op_destroy(op);
    kiln_buffer_free(&x[0]);
    kiln_buffer_free(&x[1]);
    kiln_buffer other = {.length = 2 * LENGTH};
    OK(kiln_buffer_alloc(context, &other));
    CHECK(spy.held == 6);
    CHECK(is_ramp(context, &args.y, 21 + 22 + 23 + 24 + 25 + 26 + 27 + 28 + 29 + 30, 10 * 21));
    kiln_buffer_free(&other);
    kiln_buffer_free(&args.y);
    close_context(context);
}

static void writes_and_destruction_wait_their_turn(bool card)
{
    spy.card = card;
    kiln_context *context = open_context((kiln_context_desc){0});
    v_saxpy_args args = {1, make_ramp(context, 2, 1, 1), make_ramp(context, 2, 0, 0)};
    spy.holding = true;
    for (int i = 0; i < 70; i++) OK(v_saxpy(context, &args)); /* More than there are fences. */
    CHECK(spy.held == 6);
    OK(kiln_buffer_write(context, &args.x, (float[]){100, 200}, 8));
    OK(v_saxpy(context, &args));
    CHECK(is_ramp(context, &args.y, 170, 170));
    OK(v_saxpy(context, &args));
    kiln_buffer_free(&args.x);
    kiln_buffer_free(&args.y);
    CHECK(spy.held == 1);
    close_context(context);
}

static void check_visits(kiln_context *context, const kiln_buffer *counts, float inside,
                         float outside)
{
    float got[280];
    OK(kiln_buffer_read(context, counts, got, sizeof got));
    for (int i = 0; i < 280; i++) {
        const int x = i % 14, y = i / 14 % 5;
        CHECK(got[i] == (x >= 3 && x < 12 && y % 2 == 0 ? inside : outside));
    }
}

static void grids_are_split_and_windows_replay(void)
{
    spy.max_groups = 3;
    kiln_context *context = open_context((kiln_context_desc){0});
    v_visit_args args = {make_ramp(context, 280, 0, 0)};
    kiln_op *op = prepare(context, &v_visit_table, &args);
    run(op);
    CHECK(CALLS(CmdDispatch) == 3 * 2 * 2 && !spy.inner_barriers);
    check_visits(context, &args.counts, 1, 1);

    spy.holding = true;
    for (int i = 0; i < 3; i++) {
        OK(kiln_op_run(op, &(kiln_run_desc){.window = &(kiln_window){2, {{3, 12, 0}, {0, 5, 2}}}}));
        OK(kiln_op_run(op, &(kiln_run_desc){.window = &(kiln_window){1, {{3, 3, 0}}}}));
        run(op);
    }
    CHECK(CALLS(BeginCommandBuffer) == 2 && spy.held == 6);
    check_visits(context, &args.counts, 7, 4);
    kiln_op_destroy(op);

    /* Every part is told of all five groups. */
    args.counts.length = 10;
    OK(kiln_buffer_write(context, &args.counts, (float[]){1, 0, 3, 2, 5, 4, 7, 6, 9, 8}, 40));
    OK(v_turn(context, &(v_turn_args){2, args.counts}));
    CHECK(is_ramp(context, &args.counts, 5, 1));
    kiln_buffer_free(&args.counts);
    close_context(context);
}

static void events_wait_and_tell_times(bool profiling, bool timestamps)
{
    spy.no_timestamps = !timestamps;
    kiln_context *context = open_context((kiln_context_desc){.profiling = profiling});
    v_diamond_args args = {make_ramp(context, 100000, 0, 1), make_ramp(context, 100000, 0, 0)};
    kiln_op *op = prepare(context, &v_diamond_table, &args);
    spy.holding = true;
    run(op);
    CHECK(!CALLS(CmdWriteTimestamp));
    cl_event each[3], end, later;
    OK(kiln_op_run(op, &(kiln_run_desc){.event = &end, .dispatch_events = each}));
    OK(kiln_op_run(op, &(kiln_run_desc){.wait_count = 1, .wait_list = &end, .event = &later}));
    kiln_op_destroy(op);
    CHECK(spy.held == 3);
    OK(kiln_event_wait(each[0]));
    CHECK(!spy.held && is_ramp(context, &args.dst, 0, 3));
    kiln_buffer_free(&args.src);
    kiln_buffer_free(&args.dst);
    kiln_context_destroy(context);

    uint64_t whole[2], times[2];
    if (profiling && timestamps) {
        OK(kiln_event_times(end, &whole[0], &whole[1]));
        uint64_t so_far = whole[0];
        for (size_t i = 0; i < COUNT(each); i++) {
            OK(kiln_event_times(each[i], &times[0], &times[1]));
            CHECK(times[0] == so_far && times[1] > times[0] + 1000);
            so_far = times[1];
        }
        OK(kiln_event_times(later, &times[0], &times[1]));
        CHECK(so_far == whole[1] && times[0] >= so_far && times[1] > times[0] + 1000);
    } else {
        REFUSED(kiln_event_times(end, &times[0], &times[1]), KILN_ERR_UNSUPPORTED, "profiling");
    }
    for (size_t i = 0; i < COUNT(each); i++) kiln_event_release(each[i]);
    kiln_event_release(end);
    kiln_event_release(later);
    close_context(NULL);
}

static void *work(void *context)
{
    for (int round = 0; round < 20; round++) {
        v_wide_saxpy_args args = {0, make_ramp(context, LENGTH, 0, 1),
                                  make_ramp(context, LENGTH, (float)round, 0)};
        for (int a = 1; a <= 10; a++) {
            args.a = (float)a;
            OK(v_wide_saxpy(context, &args));
        }
        OK(v_diamond(context, &(v_diamond_args){args.y, args.x}));
        kiln_buffer_free(&args.y);
        CHECK(is_ramp(context, &args.x, 3 * (float)round, 3 * 55));
        kiln_buffer_free(&args.x);
    }
    return NULL;
}

static void threads_share_a_context(bool card)
{
    spy.card = card;
    kiln_context *context = open_context((kiln_context_desc){0});
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT(threads); i++)
        CHECK(!pthread_create(&threads[i], NULL, work, context));
    for (size_t i = 0; i < COUNT(threads); i++) CHECK(!pthread_join(threads[i], NULL));
    close_context(context);
}

int main(void)
{
    barriers_follow_from_access();
    memory_that_is_made_anew_is_bound_anew();
    grids_are_split_and_windows_replay();
    events_wait_and_tell_times(true, true);
    for (int on = 0; on < 2; on++) {
        a_ring_of_buffers_is_recorded_once(on);
        updates_leave_runs_in_flight_alone(&v_saxpy_table, on);
        updates_leave_runs_in_flight_alone(&v_wide_saxpy_table, on);
        writes_and_destruction_wait_their_turn(on);
        events_wait_and_tell_times(on, !on);
        threads_share_a_context(on);
    }
    return 0;
}

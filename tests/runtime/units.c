/* The runtime's arithmetic, held against brute force. Calls no driver. */
#include "check.h"
#include "device/workgroup.h"
#include "plan/overlap.h"
#include "plan/pack.h"
#include "table/view.h"

#include <math.h>

static void halves_round_to_nearest_even(void)
{
    CHECK(kiln_half_to_float(0x3c00) == 1 && kiln_half_to_float(0x7bff) == 65504);
    CHECK(kiln_half_to_float(0x8001) == -0x1p-24F && isinf(kiln_half_to_float(0x7c00)));
    CHECK(isnan(kiln_half_to_float(kiln_half_from_float(NAN))));
    CHECK(kiln_half_from_float(65520) == 0x7c00 && kiln_half_from_float(65519.99F) == 0x7bff);
    CHECK(kiln_half_from_float(-1e30F) == 0xfc00 && kiln_half_from_float(1e-30F) == 0);
    for (uint16_t bits = 0; bits < 0x7bff; bits++) {
        const float low = kiln_half_to_float(bits), high = kiln_half_to_float((uint16_t)(bits + 1));
        const float middle = (low + high) / 2;
        CHECK(low < high && kiln_half_from_float(-low) == (bits | 0x8000));
        CHECK(kiln_half_from_float(middle) == bits + (bits & 1));
        CHECK(kiln_half_from_float(nextafterf(middle, low)) == bits);
        CHECK(kiln_half_from_float(nextafterf(middle, high)) == bits + 1);
    }
}

/* Lifetimes as in a network: each dispatch makes a value that a later one reads, often the next. */
static size_t random_items(kiln_item *items, int capacity)
{
    const int count = 1 + random_below(capacity), spread = 1 + random_below(10);
    for (int i = 0; i < count; i++) {
        const int life = 1 + (random_below(3) ? random_below(2) : random_below(12));
        items[i] =
            (kiln_item){.size = (uint64_t)(1 + random_below(7)) << (6 + random_below(spread)),
                        .first = (uint32_t)i,
                        .last = (uint32_t)(i + life)};
    }
    return (size_t)count;
}

static void packing_is_sound_and_tight(void)
{
    kiln_item items[60];
    for (int trial = 0; trial < 2000; trial++) {
        const size_t count = random_items(items, (int)COUNT(items));
        const bool segmented = trial % 4 == 0;
        const uint64_t segment = segmented ? 7 << 15 : INT32_MAX;
        uint64_t live[80] = {0}, peak = 0;
        for (const kiln_item *a = items; a < items + count; a++)
            for (uint32_t time = a->first; time <= a->last; time++) live[time] += a->size;
        for (size_t time = 0; time < COUNT(live); time++)
            peak = live[time] > peak ? live[time] : peak;

        const uint64_t end = kiln_pack(items, count, segment);
        CHECK(kiln_peak_of(items, count) == peak && (segmented || end * 5 <= peak * 6));
        for (const kiln_item *a = items; a < items + count; a++) {
            CHECK(a->offset % 64 == 0 && a->offset + a->size <= end);
            CHECK(a->offset % segment + a->size <= segment);
            for (const kiln_item *b = items; b < a; b++)
                CHECK(a->last < b->first || b->last < a->first ||
                      a->offset + a->size <= b->offset || b->offset + b->size <= a->offset);
        }
    }
}

/* Gives the value a random view, and marks its bytes. True if any was marked already. */
static bool random_view(kiln_value *value, unsigned char *marks, unsigned char mark)
{
    kiln_tensor *view = &value->view;
    *view = (kiln_tensor){.rank = 3, .offset = 120 + random_below(40)};
    view->type = random_below(2) ? KILN_F32 : KILN_F16;
    for (int i = 0; i < 3; i++) {
        view->shape[i] = 1 + random_below(4);
        view->strides[i] = random_below(25) - 12;
    }
    OK(kiln_view_settle(view, 1, false));
    value->count = kiln_tensor_count(view);
    kiln_binding_of(value)->place.origin = view->type == KILN_F16 ? 256 : 0;
    const int64_t size = view->type == KILN_F32 ? 4 : 2;
    bool met = false;
    for (int64_t i = 0; i < value->count * size; i++) {
        int64_t at = view->offset, rest = i / size;
        for (int axis = 0; axis < 3; rest /= view->shape[axis++])
            at += rest % view->shape[axis] * view->strides[axis];
        unsigned char *byte =
            &marks[(int64_t)kiln_binding_of(value)->place.origin + at * size + i % size];
        met |= *byte && *byte != mark;
        *byte = mark;
    }
    return met;
}

static void overlap_is_exact(void)
{
    const kiln_arg args[] = {{.name = "in", .flags = KILN_ARG_READ},
                             {.name = "out", .flags = KILN_ARG_WRITE}};
    kiln_operand in = {.value = {.arg = &args[0], .lanes = 1}, .binding.place.root = &in}, out = in;
    out.value.arg = &args[1];
    const kiln_scope scope = {.table = &(kiln_op_table){.arg_count = 2, .args = args},
                              .values = (kiln_value *[]){&in.value, &out.value}};
    int overlaps = 0;
    const int trials = 20000;
    for (int trial = 0; trial < trials; trial++) {
        unsigned char marks[1200] = {0};
        (void)random_view(&in.value, marks, 1);
        const bool met = random_view(&out.value, marks, 2);
        CHECK((kiln_check_overlap(&scope) != KILN_OK) == met);
        overlaps += met;
    }
    CHECK(overlaps > trials / 10 && overlaps < trials - trials / 10);
}

static void groups_fit_and_waste_little(void)
{
    kiln_device device = {.max_items = {256, 256, 16}, .workgroup_items = 128};
    device.figures[KILN_FIGURE_COMPUTE_UNITS] = 8;
    device.figures[KILN_FIGURE_WAVE_SIZE] = 32;
    for (int trial = 0; trial < 2000; trial++) {
        device.device_class = trial % 2 ? KILN_CLASS_CPU : KILN_CLASS_MALI;
        const size_t limit = 1 + (size_t)random_below(256);
        size_t items[3], local[3];
        for (int i = 0; i < 3; i++) items[i] = 1 + (size_t)random_below(1 << random_below(10));
        kiln_pick_workgroup(&device, items, limit, local);
        CHECK(local[0] * local[1] * local[2] <= limit);
        double asked = 1, run = 1;
        for (int i = 0; i < 3; i++) {
            CHECK(local[i] >= 1 && local[i] <= device.max_items[i]);
            const size_t groups = (items[i] + local[i] - 1) / local[i];
            asked *= (double)items[i];
            run *= (double)(groups * local[i]);
        }
        /* Spare items cost nothing in a range that leaves compute units idle. */
        CHECK(asked < 4096 || run <= (device.device_class == KILN_CLASS_CPU ? 2 : 1.5) * asked);
    }
    size_t local[3];
    device.device_class = KILN_CLASS_MALI;
    kiln_pick_workgroup(&device, (size_t[]){1000000, 1, 1}, 256, local);
    CHECK(local[0] == 128);
    kiln_pick_workgroup(&device, (size_t[]){7, 7, 512}, 256, local);
    CHECK(local[0] == 7);
    device.device_class = KILN_CLASS_CPU;
    kiln_pick_workgroup(&device, (size_t[]){64, 1, 1}, 256, local);
    CHECK(64 / local[0] >= 8);
}

int main(void)
{
    halves_round_to_nearest_even();
    packing_is_sound_and_tight();
    overlap_is_exact();
    groups_fit_and_waste_little();
    return 0;
}

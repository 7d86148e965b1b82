/* No number wraps, or becomes infinite, on its way into a kernel. */
#include "e.h"
#include "posing.h"

#include <math.h>

/* An update must agree with a new op, and the op must serve again afterwards. */
static void check_numbers(kiln_context *context, e_numbers_args args, const char *why)
{
    e_numbers_args usual = e_numbers_defaults();
    args.dst = usual.dst = make_buffer(context, 1, 0);
    if (!args.count) args.count = usual.count;
    if (args.fine == 0) args.fine = usual.fine;
    kiln_op *op = prepare(context, &e_numbers_table, &usual), *fresh;
    if (why) {
        REFUSED(e_numbers_update(op, &args), KILN_ERR_ARGUMENT, why);
        CHECK(kiln_op_run(op, NULL) == KILN_ERR_STATE);
        REFUSED(kiln_prepare(context, &e_numbers_table, &args, NULL, &fresh), KILN_ERR_ARGUMENT,
                why);
    } else {
        OK(e_numbers_update(op, &args));
        kiln_op_destroy(prepare(context, &e_numbers_table, &args));
    }
    OK(e_numbers_update(op, &usual));
    kiln_op_destroy(op);
    kiln_buffer_free(&args.dst);
}

int main(void)
{
    static const struct {
        e_numbers_args args;
        const char *why;
    } cases[] = {
        {{.coarse = 65519}, NULL},
        {{.coarse = -INFINITY}, NULL},
        {{.coarse = NAN}, NULL},
        {{.coarse = 65520}, "65520 does not fit the type half"},
        {{.coarse = -1e5F}, "-100000 does not fit the type half"},
        {{.fine = 1e19F}, NULL},
        {{.fine = INFINITY}, NULL},
        {{.fine = 1e20F}, "does not fit the type float"},
        {{.huge = UINT64_MAX}, NULL},
        {{.count = UINT64_MAX}, "a ulong passes 63 bits"},
        {{.count = INT32_MAX - 7}, NULL},
        {{.count = INT32_MAX}, "grid axis i: its whole work-groups pass 31 bits"},
        {{.count = (uint64_t)INT32_MAX + 1}, "the grid passes 31 bits"},
    };
    for (kiln_precision precision = KILN_PRECISION_F32; precision < KILN_PRECISION_END;
         precision++) {
        kiln_context *context =
            open_as(fake_adreno750, (kiln_context_desc){.precision = precision});
        for (size_t i = 0; i < COUNT(cases); i++)
            check_numbers(context, cases[i].args, cases[i].why);
        close_cleanly(context);
    }
    REFUSED(e_numbers_validate(&(e_numbers_args){.coarse = 1e5F}), KILN_ERR_ARGUMENT,
            "numbers: coarse: 100000");
    return 0;
}

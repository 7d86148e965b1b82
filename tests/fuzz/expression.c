/* An expression either parses and encodes, or gives a fault. */
#include "expr/expr.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    arg values[] = {{.name = "t", .object = "tensor", .kind = KILN_KIND_TENSOR, .max_rank = 4},
                    {.name = "u",
                     .object = "tensor",
                     .kind = KILN_KIND_TENSOR,
                     .max_rank = 5,
                     .axes = AXES_BDHWC,
                     .flags = KILN_ARG_OPTIONAL},
                    {.name = "b", .object = "buffer", .kind = KILN_KIND_BUFFER, .max_rank = 1},
                    {.name = "n", .types = {KILN_I32}},
                    {.name = "f", .types = {KILN_F32}},
                    {.name = "list", .kind = KILN_KIND_INTS}};
    const kiln_format formats[COUNT_OF(values)] = {{KILN_F32, KILN_STORAGE_DENSE},
                                                   {KILN_F16, KILN_STORAGE_IMAGE2D},
                                                   {KILN_U8, KILN_STORAGE_DENSE}};
    arena pool = {0};
    sources all = {.pool = &pool};
    term_list terms = {0};
    const arg_list list = {values, COUNT_OF(values), COUNT_OF(values)};
    scope in = {.all = &all,
                .pool = &pool,
                .values = &list,
                .formats = size % 2 ? formats : NULL,
                .terms = &terms};
    in.let = node_with(&pool, NULL, "twice",
                       node_scalar(&pool, "2 * n + sum(i, t.rank, t.shape[i])", 0));
    const snippet written =
        source_snippet(&pool, source_text(&all, "fuzz", arena_copy(&pool, data, size)));

    /* The second round folds against what the first established. */
    for (int round = 0; round < 2; round++) {
        const expr *e = expr_parse_snippet(&in, &written);
        FUZZ_CHECK(!e == (all.fault_count > 0));
        if (!e) break;
        text code = {.pool = &pool};
        map seen = {.pool = &pool};
        FUZZ_CHECK(expr_encode(&code, &seen, e) == 1 && code.size <= 1 + 9 * e->weight);
        scope_assume(&in, expr_truth(&in, e));
    }
    arena_free(&pool);
    return 0;
}

#include "passes/gen.h"

#include <string.h>

const char *gen_intern_name(gen *g, const char *name)
{
    return name ? map_intern(&g->interned, name, strlen(name) + 1) : NULL;
}

targets gen_targets(const gen *g, const choices *asked, bool for_pipeline)
{
    targets wanted = {0};
    for (int c = 1; c < KILN_CLASS_END; c++) {
        if (asked->classes && !(asked->classes & KILN_BIT(c))) continue;
        uint32_t precisions = asked->precisions ? asked->precisions : g->classes[c].precisions;
        /* GLES cannot compute in halves, but it takes the same tensors. */
        const uint32_t f16 = KILN_BIT(KILN_PRECISION_F16);
        if (g->backend == KILN_BACKEND_GLES && precisions & f16)
            precisions = (precisions & ~f16) | KILN_BIT(KILN_PRECISION_MIXED);
        const uint32_t usual = for_pipeline ? g->classes[c].inner_storages : g->classes[c].storages;
        const uint32_t storages = asked->storages ? asked->storages : usual;
        for (int p = 1; p < KILN_PRECISION_END; p++)
            for (int s = 1; s < KILN_STORAGE_END; s++)
                if (precisions & KILN_BIT(p) && storages & KILN_BIT(s))
                    wanted.classes[p][s] |= KILN_BIT(c);
    }
    return wanted;
}

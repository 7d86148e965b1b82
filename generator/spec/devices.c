/* Warns of a family or a model that no device has. Its variant would never run, yet the file must
 * keep opening: it may be for a later release. */
#include "spec/spec.h"

#include <strings.h>

/* As runtime/src/device/models.c names them. */
static const struct {
    const char *name;
    kiln_class owner;
} families[] = {
    {"adreno1xx", KILN_CLASS_ADRENO}, {"adreno2xx", KILN_CLASS_ADRENO},
    {"adreno3xx", KILN_CLASS_ADRENO}, {"adreno4xx", KILN_CLASS_ADRENO},
    {"adreno5xx", KILN_CLASS_ADRENO}, {"adreno6xx", KILN_CLASS_ADRENO},
    {"adreno7xx", KILN_CLASS_ADRENO}, {"adreno8xx", KILN_CLASS_ADRENO},
    {"adreno_x", KILN_CLASS_ADRENO},  {"midgard", KILN_CLASS_MALI},
    {"bifrost", KILN_CLASS_MALI},     {"valhall", KILN_CLASS_MALI},
    {"gen5", KILN_CLASS_MALI},
};

void spec_check_family(sources *all, const node *family, uint32_t classes)
{
    hint meant = {.pool = all->pool, .wrong = family->value.text};
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        hint_offer(&meant, families[i].name);
        if (strcmp(families[i].name, meant.wrong) != 0) continue;
        if (classes && !(classes & KILN_BIT(families[i].owner)))
            warning(all, family->at, "the family '%s' is of the class %s, which is left out here",
                    meant.wrong, names_classes.names[families[i].owner]);
        return;
    }
    const char *advice = hint_text(&meant);
    warning(all, family->at, "no device has the family '%s'%s", meant.wrong,
            *advice ? advice : "; `kiln classify` prints a device's");
}

void spec_check_model(sources *all, const node *model)
{
    static const char *const brands[] = {"adreno", "mali",    "immortalis", "powervr", "apple",
                                         "nvidia", "geforce", "intel",      "amd"};
    const char *name = model->value.text;
    bool wrong = strchr(name, ' ') != NULL;
    for (size_t i = 0; i < COUNT_OF(brands); i++)
        wrong |= !strncasecmp(name, brands[i], strlen(brands[i]));
    if (wrong)
        warning(all, model->at,
                "no device has the model '%s'; write it as `kiln classify` does: one word with no "
                "brand, such as G610 or RTX-4090",
                name);
}

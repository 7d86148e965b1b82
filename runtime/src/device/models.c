/* Families, models and their figures. The figures are from TensorFlow Lite's GPU delegate, ML Drift
 * and the Arm Compute Library. Each table is searched for the nearest row, so that a model that is
 * newer than the table still gets a family. */
#include "knowledge.h"
#include "words.h"

#include <stdio.h>

/* Keeps the model to one word, with '-' for each gap. */
static void add_to_model(kiln_device *d, const char *start, const char *end)
{
    size_t length = strlen(d->model);
    if (length && length + 2 < sizeof d->model) d->model[length++] = '-';
    for (; start < end && length + 1 < sizeof d->model; start++)
        if (*start != ' ' || start[1] != ' ')
            d->model[length++] = (char)(*start == ' ' ? '-' : *start);
    d->model[length] = 0;
}

static int set_generation(kiln_device *d, int generation)
{
    d->figures[KILN_FIGURE_GENERATION] = generation;
    return generation;
}

/* ---- Adreno ---- */

static const struct adreno_figures {
    uint16_t from, to; /* Model numbers. A later row overrides an earlier one. */
    uint8_t full_wave, half_wave, max_waves;
    uint16_t register_kib;
} adreno_figures[] = {
    {0, 399, 32, 16, 0, 0},       {400, 599, 64, 32, 0, 0},        {600, 799, 128, 64, 16, 192},
    {620, 620, 128, 64, 16, 128}, {640, 640, 128, 64, 30, 288},    {650, 650, 128, 64, 16, 128},
    {660, 660, 128, 64, 16, 128}, {800, UINT16_MAX, 64, 64, 0, 0},
};

/* Model and compute units, for those with more than one. */
static const uint16_t adreno_units[][2] = {
    {320, 2}, {330, 4}, {418, 2}, {420, 4}, {430, 4},  {509, 2},  {510, 2}, {512, 2},
    {530, 4}, {540, 4}, {630, 2}, {640, 2}, {642, 2},  {644, 2},  {650, 3}, {660, 3},
    {675, 4}, {680, 4}, {685, 4}, {690, 4}, {710, 2},  {720, 3},  {725, 4}, {730, 4},
    {732, 3}, {735, 3}, {740, 6}, {750, 6}, {830, 12}, {840, 12},
};

enum { NEWEST_ADRENO_FAMILY = 8, ADRENO_X1_RANK = 799, ADRENO_LATER_RANK = 10000 };

/* The model is often missing from the name, and is then in one of the versions. */
static int read_adreno_number(kiln_device *d)
{
    const char *const texts[] = {d->name, d->version, d->c_version};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        kiln_match match;
        if (kiln_find_words(texts[i], "x#-#|x#", &match)) {
            add_to_model(d, match.start, match.end);
            strcpy(d->family, "adreno_x");
            /* The X1 is a 7xx by another name, and the X2 an 8xx. */
            set_generation(d, 6 + match.numbers[0]);
            return match.numbers[0] < 2 ? ADRENO_X1_RANK : ADRENO_LATER_RANK;
        }
        if (!kiln_find_words(texts[i], "adreno #*|adreno#*|fd#", &match)) continue;
        const int number = match.numbers[0];
        if (number < 100 || number >= ADRENO_LATER_RANK) continue;
        const int digit = set_generation(d, number / 100);
        snprintf(d->model, sizeof d->model, "%d", number);
        snprintf(d->family, sizeof d->family, "adreno%dxx",
                 digit < NEWEST_ADRENO_FAMILY ? digit : NEWEST_ADRENO_FAMILY);
        return number;
    }
    return 0;
}

static int read_adreno(kiln_device *d)
{
    const int number = read_adreno_number(d);
    for (size_t i = 0; i < COUNT_OF(adreno_figures); i++) {
        const struct adreno_figures *row = &adreno_figures[i];
        if (number < row->from || number > row->to) continue;
        d->figures[KILN_FIGURE_WAVE_SIZE] = row->full_wave;
        d->half_wave_size = row->half_wave;
        d->max_waves = row->max_waves;
        d->register_bytes = row->register_kib * 1024;
    }
    for (size_t i = 0; i < COUNT_OF(adreno_units); i++)
        if (adreno_units[i][0] == number)
            d->figures[KILN_FIGURE_COMPUTE_UNITS] = adreno_units[i][1];
    return number;
}

int kiln_device_waves(const kiln_device *device, int item_register_bytes, bool half_wave)
{
    const int64_t wave =
        half_wave ? device->half_wave_size : device->figures[KILN_FIGURE_WAVE_SIZE];
    if (!device->register_bytes || wave <= 0) return 1;
    if (item_register_bytes <= 0) return device->max_waves;
    const int64_t waves = device->register_bytes / (wave * item_register_bytes);
    return waves < device->max_waves ? (int)waves : device->max_waves;
}

/* ---- Mali ---- */

/* Arm's numbers give the tier first and the age last, except on Midgard. */
enum { MALI_T = 0, MALI_G_TWO_DIGITS = 1000, MALI_G_THREE_DIGITS = 2000, MALI_G_LATER = 3000 };

static const struct mali_family {
    uint16_t from; /* A way of numbering, plus the digits that tell the age. */
    uint8_t generation, wave;
    char name[8];
} mali_families[] = {
    {MALI_T, 11, 1, "midgard"},                    /* T604 to T678 */
    {MALI_T + 700, 12, 1, "midgard"},              /* T720, T760 */
    {MALI_T + 800, 13, 1, "midgard"},              /* T820 to T880 */
    {MALI_G_TWO_DIGITS, 21, 4, "bifrost"},         /* G31, G51, G71 */
    {MALI_G_TWO_DIGITS + 2, 22, 4, "bifrost"},     /* G52, G72 */
    {MALI_G_TWO_DIGITS + 6, 23, 8, "bifrost"},     /* G76 */
    {MALI_G_TWO_DIGITS + 7, 31, 16, "valhall"},    /* G57, G77 */
    {MALI_G_TWO_DIGITS + 8, 32, 16, "valhall"},    /* G68, G78, G78AE */
    {MALI_G_THREE_DIGITS, 33, 16, "valhall"},      /* G310, G510, G610, G710 */
    {MALI_G_THREE_DIGITS + 15, 34, 16, "valhall"}, /* G615, G715 */
    {MALI_G_THREE_DIGITS + 20, 41, 16, "gen5"},    /* G620 to G925, G1-Pro and later */
};

static int mali_key(char letter, int number)
{
    if (letter == 'l') return MALI_G_THREE_DIGITS + 10; /* LODX is the G610's code name. */
    if (letter == 't') return MALI_T + number % 1000;
    if (number < 10 || number > 999) return MALI_G_LATER;
    return number < 100 ? MALI_G_TWO_DIGITS + number % 10 : MALI_G_THREE_DIGITS + number % 100;
}

static int read_mali(kiln_device *d)
{
    kiln_match match;
    if (!kiln_find_words(d->name, "g# pro|g# premium|g# ultra|g#*|t#*|lodx", &match)) return 0;
    add_to_model(d, match.start, match.end);
    const int key = mali_key(kiln_lower(*match.start), match.numbers[0]);
    const struct mali_family *family = &mali_families[COUNT_OF(mali_families) - 1];
    while (family->from > key) family--;
    memcpy(d->family, family->name, sizeof family->name);
    /* The G52 has the G72's age in its name, but the warps of the G76. */
    d->figures[KILN_FIGURE_WAVE_SIZE] = match.numbers[0] == 52 ? 8 : family->wave;
    if (kiln_find_words(d->name, "mc#|mp#", &match) && match.numbers[0])
        d->figures[KILN_FIGURE_COMPUTE_UNITS] = match.numbers[0];
    return set_generation(d, family->generation);
}

/* ---- PowerVR ---- */

static int read_powervr(kiln_device *d)
{
    /* Each series' generation is its place in this list. */
    static const char series[] = "ge#|gm#|gx#|gt#|g#|rogue\0axe\0axm\0axt\0bxe\0bxm\0bxs\0bxt\0"
                                 "cx*|c-series\0dx*|ex*|fx*|d-series|e-series\0";
    int generation = 0, place = 1;
    kiln_match match = {0};
    for (const char *row = series; *row; row += strlen(row) + 1, place++)
        if (kiln_find_words(d->name, row, &match)) generation = place;
    if (!generation) return 0;
    add_to_model(d, match.start, match.start + strcspn(match.start, " "));
    d->subgroup_sizes = generation == 1 ? 32 : 128;
    d->figures[KILN_FIGURE_WAVE_SIZE] = d->subgroup_sizes;
    return set_generation(d, generation);
}

/* ---- Apple ---- */

/* The longest names come first. A row's `line` is a place in this list. */
#define APPLE_LINES "m# ultra|m# max|m# pro|m#|a#z|a#x|a# pro|a#"
enum { M_ULTRA = 1, M_MAX, M_PRO, M_PLAIN, A_Z, A_X, A_PRO, A_PLAIN };

/* Each row holds for that number and those after it. */
static const struct apple_units {
    uint8_t line, from, units;
} apple_units[] = {
    {A_PLAIN, 9, 6},  {A_PLAIN, 11, 3}, {A_PLAIN, 12, 4}, {A_PLAIN, 15, 5}, {A_PRO, 17, 6},
    {A_X, 8, 8},      {A_X, 9, 12},     {A_X, 12, 7},     {A_Z, 12, 8},     {M_PLAIN, 1, 8},
    {M_PLAIN, 2, 10}, {M_PRO, 1, 16},   {M_PRO, 2, 19},   {M_PRO, 3, 18},   {M_PRO, 4, 20},
    {M_MAX, 1, 32},   {M_MAX, 2, 38},   {M_MAX, 3, 40},   {M_ULTRA, 1, 64}, {M_ULTRA, 2, 76},
};

static int read_apple(kiln_device *d)
{
    d->figures[KILN_FIGURE_COMPUTE_UNITS] = 4;
    d->figures[KILN_FIGURE_WAVE_SIZE] = d->subgroup_sizes = 32;
    kiln_match match;
    const int line = kiln_find_words(d->name, APPLE_LINES, &match);
    if (!line) return 0;
    const int number = match.numbers[0];
    add_to_model(d, match.start, match.end);
    for (size_t i = 0; i < COUNT_OF(apple_units); i++)
        if (apple_units[i].line == line && apple_units[i].from <= number)
            d->figures[KILN_FIGURE_COMPUTE_UNITS] = apple_units[i].units;
    /* An M chip counts as the A chip that has its GPU. None has the A16's. */
    return set_generation(d, line > M_PLAIN ? number : number + (number < 3 ? 13 : 14));
}

/* ---- Desktop GPUs, whose drivers tell all that matters ---- */

/* The model is the name without its brands and its remarks. */
static int read_plain_name(kiln_device *d, int wave_size)
{
    static const char brands[] = "nvidia|geforce|intel|mesa|amd|ati|samsung|graphics|device|gpu";
    d->figures[KILN_FIGURE_WAVE_SIZE] = wave_size;
    for (const char *at = d->name; *at && !strchr("([:", *at); at += strspn(at, " -")) {
        const char *end = at + strcspn(at, " (:");
        char word[sizeof d->model];
        snprintf(word, sizeof word, "%.*s", (int)(end - at), at);
        if (!kiln_find_words(word, brands, NULL)) add_to_model(d, at, end);
        at = *end == '(' ? end + strcspn(end, " ") : end;
    }
    return 0;
}

static int read_amd(kiln_device *d)
{
    kiln_match match;
    if (!kiln_find_words(d->name, "gfx#*", &match)) return read_plain_name(d, 64);
    add_to_model(d, match.start, match.end);
    /* The last two places, which may be letters, are the minor version and the stepping. */
    int major = 0;
    for (const char *c = match.start + strlen("gfx"); c < match.end - 2 && major < 100; c++)
        major = major * 10 + (*c - '0');
    d->figures[KILN_FIGURE_WAVE_SIZE] = major >= 10 ? 32 : 64;
    return set_generation(d, major);
}

int kiln_read_model(kiln_device *device)
{
    switch (device->device_class) {
    case KILN_CLASS_ADRENO: return read_adreno(device);
    case KILN_CLASS_MALI: return read_mali(device);
    case KILN_CLASS_POWERVR: return read_powervr(device);
    case KILN_CLASS_APPLE: return read_apple(device);
    case KILN_CLASS_AMD: return read_amd(device);
    case KILN_CLASS_INTEL: return read_plain_name(device, 16);
    case KILN_CLASS_NVIDIA: device->subgroup_sizes = 32; return read_plain_name(device, 32);
    default: return 0;
    }
}

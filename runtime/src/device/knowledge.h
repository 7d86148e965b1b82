/* The steps from a driver's strings to a description. None of them calls a driver. */
#ifndef KILN_KNOWLEDGE_H
#define KILN_KNOWLEDGE_H

#include "kiln.h"

#define FEATURE(name) KILN_WIDE_BIT(KILN_FEATURE_##name)
#define QUIRK(name) KILN_WIDE_BIT(KILN_QUIRK_##name)
#define TRAIT(name) KILN_BIT(KILN_TRAIT_##name)
#define STORAGE(name) KILN_BIT(KILN_STORAGE_##name)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Both kiln_device_classify and kiln_device_classify_sets. */
void kiln_classify(const kiln_device_strings *strings, kiln_device *out, kiln_sets *sets);

/* Sets the family, the model and their figures, by the class. Returns the model's rank, which
 * orders the models of a class: Adreno's model number, and else the generation. 0 if unknown. */
int kiln_read_model(kiln_device *device);

/* Sets the traits and the flush period, and returns the quirks. */
uint64_t kiln_find_quirks(kiln_device *device, int rank, int android_api);

/* Whether any of the device's strings has those words; see kiln_find_words. */
bool kiln_device_says(const kiln_device *device, const char *pattern);

/* Once features and limits are known: applies the quirks to them, and picks the defaults. */
KILN_API void kiln_settle_policy(kiln_device *device, kiln_sets *sets);

/* The features that are usual for the class, for want of a driver to ask. */
uint64_t kiln_usual_features(const kiln_device *device);

#endif

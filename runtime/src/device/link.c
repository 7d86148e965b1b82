#include "link.h"

#include "base/names.h"
#include "base/threads.h"
#include "program.h"
#include "select.h"

kiln_status kiln_end_lack(const kiln_link *link)
{
    if (link->adoption_note) kiln_error_append("%s", link->adoption_note);
    return KILN_ERR_UNSUPPORTED;
}

kiln_status kiln_check_choice(const kiln_link *link, const kiln_op_desc *choice)
{
    const kiln_device *device = &link->device;
    if ((unsigned)choice->device_class >= KILN_CLASS_END ||
        (unsigned)choice->precision >= KILN_PRECISION_END ||
        (unsigned)choice->storage >= KILN_STORAGE_END)
        return kiln_fail(KILN_ERR_ARGUMENT, "unknown class, precision or storage");
    if (choice->precision == KILN_PRECISION_F16 && !kiln_has_feature(link, KILN_FEATURE_FP16))
        (void)kiln_fail(KILN_ERR_UNSUPPORTED,
                        "precision f16 needs fp16%s, which %s lacks; use mixed",
                        kiln_runs_shaders(link) ? "" : " (cl_khr_fp16)", device->name);
    else if (choice->storage && !(device->storages & KILN_BIT(choice->storage)))
        (void)kiln_fail(KILN_ERR_UNSUPPORTED, "storage %s does not work on %s",
                        kiln_nth_name(kiln_storage_names, choice->storage), device->name);
    else
        return KILN_OK;
    return kiln_end_lack(link);
}

static unsigned count_compile_threads(const kiln_link *link, const kiln_context_desc *desc)
{
    enum { USUAL_LIMIT = 16 }; /* Each holds a compiler's memory. */
    if (!link->backend->builds_anywhere || kiln_has_quirk(link, KILN_QUIRK_SERIAL_BUILDS)) return 1;
    if (desc->compile_threads) return desc->compile_threads;
    /* A caller with one thread need not have made its callbacks safe for more. */
    if (desc->cache.load || desc->cache.store) return 1;
    const unsigned processors = kiln_count_processors();
    return processors < USUAL_LIMIT ? processors : USUAL_LIMIT;
}

kiln_status kiln_link_open(kiln_link *link, const kiln_driver *backend,
                           const kiln_context_desc *desc, const void *native)
{
    link->backend = backend;
    link->owner = link;
    if (native) link->adoption_note = backend->adoption_note;
    link->fast_math = desc->fast_math;
    kiln_lock_init(&link->lock);
    kiln_context_desc picked = *desc;
    if (!native && !desc->queue && !desc->device)
        KILN_TRY(kiln_device_pick(backend, desc->device_name, &picked.device));
    KILN_TRY(backend->open(link, &picked, native));
    const kiln_op_desc choice = {
        .device_class = desc->device_class, .precision = desc->precision, .storage = desc->storage};
    KILN_TRY(kiln_check_choice(link, &choice));

    kiln_context_info *info = &link->info;
    const kiln_device *device = info->device = &link->device;
    info->device_class = desc->device_class ? desc->device_class : device->device_class;
    info->precision = desc->precision
                          ? desc->precision
                          : kiln_device_precision(device, link->sets.features, info->device_class);
    info->storage = desc->storage ? desc->storage : kiln_device_storage(device, info->device_class);
    info->sets = &link->sets;
    link->compile_threads = count_compile_threads(link, desc);
    return kiln_cache_open(&link->cache, desc);
}

void kiln_link_close(kiln_link *link)
{
    kiln_destroy_programs(link);
    kiln_cache_close(&link->cache);
    link->backend->close(link);
    kiln_lock_destroy(&link->lock);
}

#include "matrix.h"

/* VkCooperativeMatrixPropertiesKHR and its numbers, which older headers lack. */
enum { OFFER = 1000506001, HALF = 0, FLOAT = 1, SUBGROUP = 3 };
typedef struct offer {
    uint32_t type;
    void *next;
    uint32_t shape[3], a, b, c, result, saturates, scope;
} offer;
typedef VkResult(VKAPI_PTR *list_offers)(VkPhysicalDevice, uint32_t *, offer *);

/* Clears from *sums the KILN_BIT of each type in which the device sums products of halves. */
static kiln_status find_sums(const kiln_vk_gpu *gpu, const uint32_t shape[3], uint32_t *sums)
{
    const list_offers list = (list_offers)kiln_vk_find(
        gpu->native.instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR");
    uint32_t count = 0;
    if (!list || list(gpu->native.physical_device, &count, NULL) < VK_SUCCESS) return KILN_OK;
    offer *all = calloc(count + 1, sizeof *all);
    if (!all) return kiln_out_of_memory();
    for (uint32_t i = 0; i < count; i++) all[i].type = OFFER;
    if (list(gpu->native.physical_device, &count, all) < VK_SUCCESS) count = 0;
    for (const offer *o = all; o < all + count; o++)
        if (!memcmp(o->shape, shape, sizeof o->shape) && o->a == HALF && o->b == HALF &&
            o->c <= FLOAT && o->result == o->c && !o->saturates && o->scope == SUBGROUP)
            *sums &= ~KILN_BIT(o->c);
    free(all);
    return KILN_OK;
}

kiln_status kiln_vk_check_matrices(const kiln_link *link, const kiln_shader *shader, uint32_t width)
{
    const uint32_t *shape = shader->matrix;
    uint32_t lacking = KILN_BIT(FLOAT);
    if (shader->flags & KILN_SHADER_HALF_SUMS) lacking |= KILN_BIT(HALF);
    KILN_TRY(find_sums(kiln_vk_gpu_of(link), shape, &lacking));
    if (lacking)
        return kiln_fail(KILN_ERR_UNSUPPORTED,
                         "the device has no %ux%ux%u matrices with sums of %s", (unsigned)shape[0],
                         (unsigned)shape[1], (unsigned)shape[2],
                         lacking & KILN_BIT(FLOAT) ? "float" : "half");
    const unsigned wave = (unsigned)link->device.figures[KILN_FIGURE_WAVE_SIZE];
    if (width % wave == 0) return KILN_OK;
    return kiln_fail(KILN_ERR_UNSUPPORTED,
                     "matrices need a work-group whose x is a multiple of %u, not %u", wave,
                     (unsigned)width);
}

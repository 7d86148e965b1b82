/* What one of GLES's or Vulkan's objects can hold. */
#ifndef KILN_SHADER_CONTENTS_H
#define KILN_SHADER_CONTENTS_H

#include "device/backend.h"

typedef struct kiln_contents {
    uint64_t size[3]; /* As in a footprint. */
    uint32_t storage; /* By kiln_storage_kind. */
    uint32_t format;  /* Of an image, by kiln_pixel_format. */
} kiln_contents;

/* One storage for all that lie in the same kind of object. */
static inline uint32_t kiln_storage_kind(unsigned storage)
{
    if (storage == KILN_STORAGE_SINGLE_IMAGE2D) return KILN_STORAGE_IMAGE2D;
    return storage < KILN_STORAGE_IMAGE_BUFFER ? KILN_STORAGE_DENSE : storage;
}

/* Of one pixel in that format. One for zero, which is a buffer's. */
unsigned kiln_pixel_bytes(uint32_t format);

/* Of a part of an object whose pixels have that format. */
static inline size_t kiln_part_bytes(const kiln_footprint *part, uint32_t format)
{
    return (size_t)(part->size[0] * part->size[1] * part->size[2]) * kiln_pixel_bytes(format);
}

/* What is left of a move after `at` bytes. Of a buffer it has at most `most`; an image goes whole.
 */
static inline kiln_move kiln_move_piece(const kiln_move *move, size_t at, size_t most)
{
    kiln_move piece = *move;
    const uint64_t left = move->part.size[0] - at;
    if (move->part.storage == KILN_STORAGE_DENSE) piece.part.size[0] = left < most ? left : most;
    piece.start += at;
    return piece;
}

/* A kiln_driver's `check_memory`, for an object with these contents. It leaves the place's `root`,
 * `origin`, `skew` and `forbidden` at zero. */
kiln_status kiln_check_contents(const kiln_contents *contents, const kiln_footprint *footprint,
                                bool texture, kiln_place *out);

#endif

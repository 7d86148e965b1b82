#include "checksum.h"

#include "base/hash.h"
#include "base/threads.h"

enum { PIECES_FOR_A_THREAD = 16 };

typedef struct summing {
    kiln_task task;
    kiln_link *link;
    kiln_weights weights;
    uint64_t taken, sum; /* Guarded by the link's lock. */
} summing;

static void work(kiln_task *task)
{
    summing *all = (summing *)task;
    for (uint64_t hash = 0;;) {
        kiln_lock_take(&all->link->lock);
        const uint64_t number = all->taken++, start = number * KILN_PIECE_BYTES;
        all->sum += hash;
        kiln_lock_give(&all->link->lock);
        if (start >= all->weights.size) return;
        const size_t left = all->weights.size - (size_t)start;
        hash = kiln_hash_piece(number, (const char *)all->weights.data + start,
                               left < KILN_PIECE_BYTES ? left : KILN_PIECE_BYTES);
    }
}

uint64_t kiln_checksum(kiln_link *link, unsigned version, kiln_weights weights)
{
    if (version < 6) return kiln_hash_bytes(0, weights.data, weights.size);
    summing all = {{work}, link, weights, 0, 0};
    const size_t useful = weights.size / KILN_PIECE_BYTES / PIECES_FOR_A_THREAD;
    kiln_run_together(&all.task,
                      useful < link->compile_threads ? (unsigned)useful : link->compile_threads);
    return all.sum;
}

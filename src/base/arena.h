/* Copies of text that stay where they are until all are freed.  All zeros is an empty arena.  */
#ifndef MLFILT_BASE_ARENA_H
#define MLFILT_BASE_ARENA_H

#include "base/span.h"

struct arena {
    struct objalloc *pool;
    size_t bytes;
};

struct span arena_copy(struct arena *arena, struct span text);
void arena_free(struct arena *arena);

#endif

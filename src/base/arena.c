#include "base/arena.h"

#include <libiberty.h>
#include <objalloc.h>

struct span arena_copy(struct arena *arena, struct span text)
{
    if (text.len == 0)
        return NO_TEXT;
    if (!arena->pool)
        arena->pool = objalloc_create();
    char *copy = arena->pool ? _objalloc_alloc(arena->pool, text.len) : NULL;
    if (!copy)
        xmalloc_failed(text.len);
    arena->bytes += text.len;
    return (struct span){memcpy(copy, text.ptr, text.len), text.len};
}

void arena_free(struct arena *arena)
{
    if (arena->pool)
        objalloc_free(arena->pool);
    *arena = (struct arena){0};
}

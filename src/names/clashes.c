#include "names/clashes.h"

#include "base/limits.h"

enum { MOST_REMEMBERED = 64 * KIB - 1, MOST_REMEMBERED_BYTES = 4 * MIB };

bool clashes_note(struct clashes *clashes, struct span name, struct span symbol)
{
    uint32_t id = intern_add(&clashes->names, 0, name);
    if (id == clashes->uses.count)
        ARRAY_PUSH(clashes->uses)->symbol = arena_copy(&clashes->symbols, symbol);
    struct first_use *use = &clashes->uses.items[id];
    bool differs = !span_equal(use->symbol, symbol);
    use->clashes |= differs;
    return differs;
}

bool clashes_has(const struct clashes *clashes, struct span name)
{
    uint32_t id = intern_find(&clashes->names, 0, name);
    return id != NO_ID && clashes->uses.items[id].clashes;
}

bool clashes_with_earlier(struct clashes *clashes, struct span name, struct span symbol)
{
    if (clashes->uses.count >= MOST_REMEMBERED ||
        clashes->names.texts.bytes + clashes->symbols.bytes > MOST_REMEMBERED_BYTES)
        clashes_free(clashes);
    return clashes_note(clashes, name, symbol);
}

void clashes_free(struct clashes *clashes)
{
    intern_free(&clashes->names);
    ARRAY_FREE(clashes->uses);
    arena_free(&clashes->symbols);
}

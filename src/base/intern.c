#include "base/intern.h"

#include "base/hash.h"

#include <libiberty.h>

struct intern_slot {
    uint32_t hash;
    uint32_t id_plus_one;
};

/* The slot that holds the key, or the empty one where it belongs.  */
static inline struct intern_slot *probe(const struct intern *table, uint32_t hash, uint32_t tag,
                                        struct span text)
{
    size_t mask = table->slot_count - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        struct intern_slot *slot = &table->slots[i];
        uint32_t id = slot->id_plus_one - 1;
        if (id == NO_ID || (slot->hash == hash && intern_tag(table, id) == tag &&
                            span_equal(intern_text(table, id), text)))
            return slot;
    }
}

static void grow(struct intern *table)
{
    size_t count = table->slot_count ? table->slot_count * 2 : 16;
    struct intern_slot *slots = xcalloc(count, sizeof *slots);
    for (size_t from = 0; from < table->slot_count; from++) {
        if (!table->slots[from].id_plus_one)
            continue;
        size_t to = table->slots[from].hash & (count - 1);
        while (slots[to].id_plus_one)
            to = (to + 1) & (count - 1);
        slots[to] = table->slots[from];
    }
    free(table->slots);
    table->slots = slots;
    table->slot_count = count;
}

uint32_t intern_add(struct intern *table, uint32_t tag, struct span text)
{
    uint32_t hash = (uint32_t)hash_text(tag, text);
    if (table->keys.count * 2 >= table->slot_count)
        grow(table);
    struct intern_slot *slot = probe(table, hash, tag, text);
    if (!slot->id_plus_one) {
        struct span copy = arena_copy(&table->texts, text);
        *ARRAY_PUSH(table->keys) = (struct intern_key){copy.ptr, (uint32_t)copy.len, tag};
        *slot = (struct intern_slot){hash, intern_count(table)};
    }
    return slot->id_plus_one - 1;
}

uint32_t intern_find(const struct intern *table, uint32_t tag, struct span text)
{
    if (!table->slots)
        return NO_ID;
    return probe(table, (uint32_t)hash_text(tag, text), tag, text)->id_plus_one - 1;
}

void intern_free(struct intern *table)
{
    ARRAY_FREE(table->keys);
    free(table->slots);
    arena_free(&table->texts);
    *table = (struct intern){0};
}

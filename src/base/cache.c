#include "base/cache.h"

#include "base/limits.h"

#include <libiberty.h>
#include <stdlib.h>

enum { LEAST_SLOTS = KIB, MOST_SLOTS = MIB, MOST_BYTES = 12 * MIB };
_Static_assert(MOST_BYTES < (int)CACHE_OFFSET_MASK, "a slot can point at any record");

/* Give the record at OFFSET a slot, and give the offset of the next.  */
static size_t index_record(struct cache *cache, size_t offset)
{
    struct cache_record record;
    memcpy(&record, cache->records.ptr + offset, sizeof record);
    struct span key = {cache->records.ptr + offset + sizeof record, record.key_length};
    uint64_t hash = hash_text(record.tag, key);
    uint32_t mask = cache->slot_count - 1, i = (uint32_t)hash & mask;
    while (cache->slots[i])
        i = (i + 1) & mask;
    cache->slots[i] = cache_fingerprint(hash) | (uint32_t)(offset + 1);
    cache->used++;
    return offset + sizeof record + record.key_length + record.value_length;
}

static void make_room(struct cache *cache)
{
    if (cache->slot_count == MOST_SLOTS || cache->records.len > MOST_BYTES)
        cache->records.len = 0;
    else
        cache->slot_count = cache->slot_count ? cache->slot_count * 2 : LEAST_SLOTS;
    free(cache->slots);
    cache->slots = xcalloc(cache->slot_count, sizeof *cache->slots);
    cache->used = 0;
    for (size_t offset = 0; offset < cache->records.len;)
        offset = index_record(cache, offset);
}

void cache_put(struct cache *cache, uint32_t tag, struct span key, struct span value)
{
    /* Sparse, since a collision is a mispredicted branch.  */
    if (cache->used * 4 >= cache->slot_count || cache->records.len > MOST_BYTES)
        make_room(cache);
    size_t offset = cache->records.len;
    struct cache_record record = {tag, (uint32_t)key.len, (uint32_t)value.len};
    buf_add_bytes(&cache->records, &record, sizeof record);
    buf_add(&cache->records, key);
    buf_add(&cache->records, value);
    index_record(cache, offset);
}

void cache_free(struct cache *cache)
{
    free(cache->slots);
    buf_free(&cache->records);
    *cache = (struct cache){0};
}

/* A bounded cache from a tag and a text to a text.  A value lies right after its key, so a hit
   touches two places in memory.  It starts again when it is full.  All zeros is an empty one.  */
#ifndef MLFILT_BASE_CACHE_H
#define MLFILT_BASE_CACHE_H

#include "base/buf.h"
#include "base/hash.h"

enum { CACHE_OFFSET_BITS = 24, CACHE_OFFSET_MASK = (1 << CACHE_OFFSET_BITS) - 1 };

struct cache {
    uint32_t *slots; /* each a record's offset plus one, below the top of its hash */
    uint32_t slot_count, used;
    struct buf records;
};

struct cache_record {
    uint32_t tag, key_length, value_length;
};

static inline uint32_t cache_fingerprint(uint64_t hash)
{
    return (uint32_t)(hash >> 32) & ~(uint32_t)CACHE_OFFSET_MASK;
}

/* *VALUE lasts until the next cache_put.  */
static inline bool cache_get(const struct cache *cache, uint32_t tag, struct span key,
                             struct span *value)
{
    uint64_t hash = hash_text(tag, key);
    for (uint32_t i = (uint32_t)hash, slot;
         cache->slots && (slot = cache->slots[i & (cache->slot_count - 1)]); i++) {
        if ((slot ^ cache_fingerprint(hash)) > CACHE_OFFSET_MASK)
            continue;
        const char *at = cache->records.ptr + (slot & CACHE_OFFSET_MASK) - 1;
        struct cache_record record;
        memcpy(&record, at, sizeof record);
        struct span stored = {at + sizeof record, record.key_length};
        if (record.tag == tag && span_equal(key, stored)) {
            *value = (struct span){span_end(stored), record.value_length};
            return true;
        }
    }
    return false;
}

/* The key is not in the cache, and with its value is far smaller than the cache.  */
void cache_put(struct cache *cache, uint32_t tag, struct span key, struct span value);
void cache_free(struct cache *cache);

#endif

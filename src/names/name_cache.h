/* The resolver and the spelling behind a bounded cache, so that each distinct symbol of a
   stream is worked out once.  */
#ifndef MLFILT_NAMES_NAME_CACHE_H
#define MLFILT_NAMES_NAME_CACHE_H

#include "base/cache.h"
#include "names/spelling.h"

/* Told of each symbol that is not in the cache.  */
typedef void name_observer(void *context, struct symbol symbol, const struct name *name);

struct name_cache {
    struct resolver resolver;
    struct spelling spelling;
    name_observer *observer;
    void *observer_context;

    struct cache spelled;
    struct intern images; /* their numbers are in the cache's tags */
    struct span last_image;
    uint32_t last_image_id, revision;
    uint32_t surplus, passed_over; /* of names that a language gave */
    struct buf scratch;
};

/* What to print for SYMBOL, until the next call; nothing if it stays as it is.  */
struct span name_cache_spell(struct name_cache *cache, struct symbol symbol, enum style style);
void name_cache_free(struct name_cache *cache);

#endif

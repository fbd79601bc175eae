#include "names/name_cache.h"

#include "base/limits.h"

enum { MOST_IMAGES = 16 * KIB, MOST_IMAGE_BYTES = 2 * MIB };
/* A language's parser is quicker than a lookup that misses the processor's cache.  So while its
   new names outnumber the hits by FLOOD, the cache stays small and takes only some of them.
   Without that, the filter takes 20% longer on text whose symbols are all distinct.  */
enum { FLOOD = 16 * KIB, KEPT_IN_FLOOD = 2 * KIB, ONE_IN = 32 };

static void switch_image(struct name_cache *cache, struct span image)
{
    if (intern_count(&cache->images) >= MOST_IMAGES ||
        cache->images.texts.bytes > MOST_IMAGE_BYTES) {
        intern_free(&cache->images);
        cache_free(&cache->spelled);
    }
    uint32_t id = intern_add(&cache->images, 0, image);
    cache->last_image = intern_text(&cache->images, id);
    cache->last_image_id = id + 1;
}

static uint32_t cache_tag(struct name_cache *cache, struct symbol symbol, enum style style)
{
    if (symbol.image.len && !span_equal(symbol.image, cache->last_image))
        switch_image(cache, symbol.image);
    return (symbol.image.len ? cache->last_image_id : 0) << 4 | symbol.form << 1 | style;
}

static struct span work_out(struct name_cache *cache, struct symbol symbol, enum style style,
                            enum name_origin *origin)
{
    struct name name;
    resolve(&cache->resolver, symbol, &name);
    *origin = name.origin;
    if (cache->observer)
        cache->observer(cache->observer_context, symbol, &name);
    if (name.origin == NAMED_BY_NOTHING)
        return NO_TEXT;
    cache->scratch.len = 0;
    spell(&cache->scratch, &name, cache->spelling.keep_original ? symbol.text : NO_TEXT, style,
          &cache->spelling);
    struct span spelled = buf_span(&cache->scratch);
    return span_equal(spelled, symbol.text) ? NO_TEXT : spelled;
}

static bool admits_cheap_name(struct name_cache *cache)
{
    cache->surplus += cache->surplus < 2 * FLOOD;
    if (cache->surplus < FLOOD)
        return true;
    if (cache->spelled.used >= KEPT_IN_FLOOD)
        cache_free(&cache->spelled);
    return ++cache->passed_over % ONE_IN == 0;
}

struct span name_cache_spell(struct name_cache *cache, struct symbol symbol, enum style style)
{
    enum name_origin origin;
    if (symbol.text.len > LIMIT_SYMBOL || symbol.image.len > LIMIT_SYMBOL)
        return work_out(cache, symbol, style, &origin);
    if (cache->revision != cache->resolver.maps.revision) {
        cache->revision = cache->resolver.maps.revision;
        cache_free(&cache->spelled);
    }
    uint32_t tag = cache_tag(cache, symbol, style);
    struct span spelled;
    if (cache_get(&cache->spelled, tag, symbol.text, &spelled)) {
        cache->surplus -= cache->surplus > 0;
        return spelled;
    }
    spelled = work_out(cache, symbol, style, &origin);
    if (spelled.len <= LIMIT_NAME && (origin != NAMED_BY_LANGUAGE || admits_cheap_name(cache)))
        cache_put(&cache->spelled, tag, symbol.text, spelled);
    return spelled;
}

void name_cache_free(struct name_cache *cache)
{
    cache_free(&cache->spelled);
    intern_free(&cache->images);
    buf_free(&cache->scratch);
    resolver_free(&cache->resolver);
}

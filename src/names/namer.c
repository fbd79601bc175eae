#include "names/namer.h"

#include "base/limits.h"

/* Past either, the cache starts again.  With its index it stays under 20 MB.  */
enum { MOST_CACHED = 128 * KIB - 1, MOST_CACHED_BYTES = 12 * MIB };

static void forget(struct namer *namer)
{
    intern_free(&namer->images);
    intern_free(&namer->symbols);
    arena_free(&namer->texts);
    namer->spelled.count = 0;
    namer->last_image = NO_TEXT;
    namer->last_image_id = 0;
}

static bool is_full(const struct namer *namer)
{
    return namer->spelled.count + intern_count(&namer->images) >= MOST_CACHED ||
           namer->texts.bytes + namer->symbols.texts.bytes + namer->images.texts.bytes >
               MOST_CACHED_BYTES;
}

static uint32_t cache_tag(struct namer *namer, struct symbol symbol, enum style style)
{
    if (symbol.image.len && !span_equal(symbol.image, namer->last_image)) {
        uint32_t id = intern_add(&namer->images, 0, symbol.image);
        namer->last_image = intern_text(&namer->images, id);
        namer->last_image_id = id + 1;
    }
    return (symbol.image.len ? namer->last_image_id : 0) << 4 | symbol.form << 1 | style;
}

static struct span work_out(struct namer *namer, struct symbol symbol, enum style style)
{
    struct name name;
    resolve(&namer->resolver, symbol, &name);
    if (namer->observer)
        namer->observer(namer->observer_context, symbol, &name);
    if (name.origin == NAMED_BY_NOTHING)
        return NO_TEXT;
    namer->scratch.len = 0;
    spell(&namer->scratch, &name, namer->spelling.keep_original ? symbol.text : NO_TEXT, style,
          &namer->spelling);
    struct span spelled = buf_span(&namer->scratch);
    return span_equal(spelled, symbol.text) ? NO_TEXT : spelled;
}

struct span namer_spell(struct namer *namer, struct symbol symbol, enum style style)
{
    if (symbol.text.len > LIMIT_SYMBOL || symbol.image.len > LIMIT_SYMBOL)
        return work_out(namer, symbol, style);
    if (is_full(namer))
        forget(namer);
    uint32_t id = intern_add(&namer->symbols, cache_tag(namer, symbol, style), symbol.text);
    if (id == namer->spelled.count) {
        struct span spelled = arena_copy(&namer->texts, work_out(namer, symbol, style));
        *ARRAY_PUSH(namer->spelled) = spelled;
    }
    return namer->spelled.items[id];
}

void namer_free(struct namer *namer)
{
    forget(namer);
    ARRAY_FREE(namer->spelled);
    buf_free(&namer->scratch);
    resolver_free(&namer->resolver);
}

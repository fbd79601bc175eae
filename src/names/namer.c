#include "names/namer.h"

#include "base/limits.h"

enum { MOST_IMAGES = 16 * KIB, MOST_IMAGE_BYTES = 2 * MIB };

static void switch_image(struct namer *namer, struct span image)
{
    if (intern_count(&namer->images) >= MOST_IMAGES ||
        namer->images.texts.bytes > MOST_IMAGE_BYTES) {
        intern_free(&namer->images);
        cache_free(&namer->spelled);
    }
    uint32_t id = intern_add(&namer->images, 0, image);
    namer->last_image = intern_text(&namer->images, id);
    namer->last_image_id = id + 1;
}

static uint32_t cache_tag(struct namer *namer, struct symbol symbol, enum style style)
{
    if (symbol.image.len && !same_text(symbol.image, namer->last_image))
        switch_image(namer, symbol.image);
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
    uint32_t tag = cache_tag(namer, symbol, style);
    struct span spelled;
    if (cache_get(&namer->spelled, tag, symbol.text, &spelled))
        return spelled;
    spelled = work_out(namer, symbol, style);
    if (spelled.len <= LIMIT_NAME)
        cache_put(&namer->spelled, tag, symbol.text, spelled);
    return spelled;
}

void namer_free(struct namer *namer)
{
    cache_free(&namer->spelled);
    intern_free(&namer->images);
    buf_free(&namer->scratch);
    resolver_free(&namer->resolver);
}

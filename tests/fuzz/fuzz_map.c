/* A map, and then each of its words as a symbol and as an address to look up in it.  */
#include "names/name_cache.h"

#include <assert.h>

static void look_up(struct name_cache *names, const struct map *map, struct span word)
{
    struct symbol symbol = {word, map->image, FORM_PERF};
    assert(!span_find(name_cache_spell(names, symbol, STYLE_TEXT), '\n'));
    assert(!span_find(name_cache_spell(names, symbol, STYLE_FRAME), ';'));
    uint64_t address, offset;
    if (span_take(&word, "at=") && span_to_number(word, 16, &address))
        resolve_address(&names->resolver, map->image, address + 1, ADDRESS_OF_EITHER_KIND, &word,
                        &offset);
}

static bool is_in_word(int c)
{
    return c > ' ';
}

/* A line that was taken to repeat another must say what a full parse finds in it.  */
static void check_repeats(const struct map *map)
{
    ARRAY_EACH (listed, map->listed) {
        struct map_entry own, pattern;
        map_entry_at(map, map->text.ptr + listed->line_start, &own);
        map_entry_at(map, map->text.ptr + listed->pattern_start, &pattern);
        assert(own.has_address && own.address == listed->address);
        assert(span_equal(own.name, pattern.name) && own.place.line == pattern.place.line);
        assert(own.source == pattern.source && own.caller == pattern.caller);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span text = {(const char *)data, size};
    struct buf copy = {0};
    buf_add(&copy, text);
    struct map *map = map_parse_and_list("fuzz.map", copy);
    if (!map)
        return 0;
    check_repeats(map);
    struct name_cache names = {.resolver.maps.no_auto_map = true};
    ARRAY_PUSH(names.resolver.maps.maps)->map = map;
    map_perf_forms(map);
    for (; text.len; text = span_from(text, 1))
        look_up(&names, map, span_take_while(&text, is_in_word));
    name_cache_free(&names);
    return 0;
}

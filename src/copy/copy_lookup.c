#include "copy/copy_lookup.h"

#include "base/limits.h"

#include <libiberty.h>

enum { SMALLEST_PAGE = 4 * KIB, MOST_SEARCHES = 16 };

/* Whether the map's text has the name from which SYMBOL would be made.  */
static bool has_name(const struct map *map, struct span symbol)
{
    for (struct span rest = symbol;
         span_drop_while(&rest, is_digit).len && (span_drop(&rest, "#") || span_drop(&rest, ":"));)
        symbol = rest;
    struct buf field = {0};
    buf_printf(&field, "\t%.*s\t", SPAN_ARG(symbol));
    bool has = memmem(map->text.ptr, map->text.len, field.ptr, field.len) != NULL;
    buf_free(&field);
    return has;
}

/* NULL if SYMBOL cannot be of a copy.  */
static struct copy_lookup *lookup_for(struct map *map, struct span symbol)
{
    if (!map->language.len || !map->code.size || !symbol.len)
        return NULL;
    if (!map->copy_lookup)
        map->copy_lookup = xcalloc(1, sizeof *map->copy_lookup);
    struct copy_lookup *lookup = map->copy_lookup;
    if (lookup->is_made)
        return lookup;
    if (intern_find(&lookup->strangers, 0, symbol) != NO_ID)
        return NULL;
    struct map_entry entry;
    if (map_find(map, symbol, &entry) || map_find_perf_form(map, symbol, &entry) ||
        (lookup->searches++ < MOST_SEARCHES && !has_name(map, symbol))) {
        intern_add(&lookup->strangers, 0, symbol);
        return NULL;
    }
    copy_symbols_make(&lookup->copy, map);
    lookup->is_made = true;
    return lookup;
}

bool map_may_have_copy_symbol(struct map *map, struct span symbol)
{
    return lookup_for(map, symbol) != NULL;
}

static const struct copy_symbol *symbol_numbered(const struct copy_symbols *copy, uint32_t number)
{
    return number == NO_ID ? NULL : &copy->symbols.items[number];
}

static const struct copy_symbol *first_symbol(const struct copy_symbols *copy, struct span name)
{
    uint32_t function = intern_find(&copy->names, 0, name);
    return function == NO_ID ? NULL : symbol_numbered(copy, copy->first_symbols.items[function]);
}

static const struct copy_block *block_at(const struct copy_symbols *copy, uint64_t address)
{
    return &copy->blocks.items[copy_symbols_block_after(copy, address)];
}

static bool has_one_caller(const struct map *map, const struct copy_symbol *symbol, uint32_t caller)
{
    const struct copy_symbols *copy = &map->copy_lookup->copy;
    for (; symbol; symbol = symbol_numbered(copy, symbol->next))
        for (const struct copy_block *block = block_at(copy, symbol->start);
             block <= &ARRAY_LAST(copy->blocks) && block->start < symbol->end; block++) {
            struct map_entry entry;
            map_entry_at(map, map->text.ptr + block->line_start, &entry);
            if (entry.caller != caller)
                return false;
        }
    return true;
}

bool map_find_copy_symbol(struct map *map, struct span symbol, struct map_entry *out,
                          enum copy_share *share)
{
    const struct copy_lookup *lookup = lookup_for(map, symbol);
    const struct copy_symbol *first = lookup ? first_symbol(&lookup->copy, symbol) : NULL;
    if (!first)
        return false;
    const struct copy_block *block = block_at(&lookup->copy, first->start);
    map_entry_at(map, map->text.ptr + block->line_start, out);
    *share = first->next == NO_ID && block->end == first->end ? ENTRY_IS_ALL
             : has_one_caller(map, first, out->caller)        ? ENTRY_HAS_ALL_CALLERS
                                                              : ENTRY_HAS_ONLY_NAME;
    return true;
}

static bool is_longer(struct span symbol, struct span text)
{
    return symbol.len > text.len && span_equal(span_head(symbol, text.len), text);
}

bool map_has_whole_copy_symbol(struct map *map, struct span text, bool may_be_longer)
{
    struct copy_lookup *lookup = lookup_for(map, text);
    const struct copy_symbol *first = lookup ? first_symbol(&lookup->copy, text) : NULL;
    if (!first)
        return false;
    struct copy_symbols *copy = &lookup->copy;
    for (uint32_t id = 0; may_be_longer && id < intern_count(&copy->names); id++)
        if (is_longer(intern_text(&copy->names, id), text))
            return false;
    /* The profile may be of the original after all.  */
    const struct intern *forms = map_perf_forms(map);
    for (uint32_t id = 0; id < intern_count(forms); id++) {
        struct map_entry entry;
        if (is_longer(intern_text(forms, id), text) &&
            !(map_find_perf_form(map, intern_text(forms, id), &entry) &&
              copy_symbols_function(copy, entry.name, place_of_definition(&entry), entry.stamp) ==
                  first->function))
            return false;
    }
    return true;
}

/* The one symbol from FIRST on that starts at this place in a page, and is long enough.  */
static const struct copy_symbol *sole_fit(const struct copy_symbols *copy,
                                          const struct copy_symbol *first, uint64_t start,
                                          uint64_t offset)
{
    const struct copy_symbol *found = NULL;
    for (; first; first = symbol_numbered(copy, first->next)) {
        if ((start - first->start) % SMALLEST_PAGE || offset >= first->end - first->start)
            continue;
        if (found)
            return NULL;
        found = first;
    }
    return found;
}

static const struct copy_symbol *locate(const struct map *map, const struct copy_lookup *lookup,
                                        const struct copy_frame *frame)
{
    const struct copy_symbols *copy = &lookup->copy;
    const struct copy_symbol *first = frame->is_inlined ? NULL : first_symbol(copy, frame->symbol);
    if (frame->is_inlined ? intern_find(&copy->plain_names, 0, frame->symbol) == NO_ID : !first)
        return NULL;
    const uint64_t start = frame->address - frame->offset;
    const uint64_t biases[] = {map->code.offset - map->code.address, 0, lookup->bias};
    for (size_t i = 0; i < COUNT_OF(biases); i++) {
        const struct copy_symbol *symbol =
            ARRAY_FIND_START(copy->symbols, start, start - biases[i]);
        if (symbol && symbol->start == start - biases[i] &&
            frame->offset < symbol->end - symbol->start &&
            (!first || first->function == symbol->function))
            return symbol;
    }
    return sole_fit(copy, first, start, frame->offset);
}

bool map_undo_copy_symbol(struct map *map, struct copy_frame *frame)
{
    struct copy_lookup *lookup = lookup_for(map, frame->symbol);
    const struct copy_symbol *found = lookup ? locate(map, lookup, frame) : NULL;
    if (!found)
        return false;
    lookup->bias = frame->address - frame->offset - found->start;
    const struct copy_block *block = block_at(&lookup->copy, found->start + frame->offset);
    struct span line = span_from(buf_span(&map->text), block->line_start);
    frame->symbol = span_take_word(&line);
    frame->offset += found->start - block->start;
    return true;
}

void copy_lookup_free(struct copy_lookup *lookup)
{
    if (!lookup)
        return;
    copy_symbols_free(&lookup->copy);
    intern_free(&lookup->strangers);
    free(lookup);
}

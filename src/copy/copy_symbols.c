#include "copy/copy_symbols.h"

#include "base/sort.h"
#include "languages/language.h"

struct listed_block {
    uint64_t start, size;
    uint32_t line_start, pattern_start, function;
};

struct copy_namer {
    struct copy_symbols *copy;
    const struct map *map;
    ARRAY(struct listed_block) listed;
    /* What perf makes of the symbols without a stamp, and the function that each is.  */
    struct intern perf_forms;
    ARRAY(uint32_t) form_owners;
    ARRAY(uint32_t) bearers;       /* for each plain name, how many functions have it */
    ARRAY(uint32_t) plain_name_of; /* for each function */
    struct buf text;
};

uint32_t copy_symbols_function(struct copy_symbols *copy, struct span name, struct place place,
                               struct span stamp)
{
    buf_set(&copy->key, name);
    buf_add_char(&copy->key, '\n');
    buf_add(&copy->key, place.file);
    buf_add_char(&copy->key, '\n');
    buf_add(&copy->key, stamp);
    return intern_add(&copy->functions, place.line, buf_span(&copy->key));
}

static void note_perf_form(struct copy_namer *namer, struct span symbol, uint32_t function)
{
    const struct language *language = language_of_prefix(symbol);
    namer->text.len = 0;
    if (language && language->add_perf_form && !ends_in_stamp(symbol) &&
        language->add_perf_form(symbol, &namer->text) &&
        intern_add(&namer->perf_forms, 0, buf_span(&namer->text)) == namer->form_owners.count)
        *ARRAY_PUSH(namer->form_owners) = function;
}

static void list_entries(struct copy_namer *namer, const map_addresses *addresses)
{
    struct span text = buf_span(&namer->map->text);
    struct map_entry entry = {0};
    uint32_t function = NO_ID;
    ARRAY_RESERVE(namer->listed, addresses->count);
    ARRAY_EACH (at, *addresses) {
        struct span line = span_from(text, at->line_start);
        bool repeats = at->pattern_start != at->line_start;
        if (repeats)
            entry.symbol = span_take_field(&line, '\t');
        else
            map_entry_at(namer->map, line.ptr, &entry);
        if (!repeats || function == NO_ID || span_equal(entry.name, entry.symbol))
            function = entry_gives_name(&entry)
                           ? copy_symbols_function(namer->copy, entry.name,
                                                   place_of_definition(&entry), entry.stamp)
                           : NO_ID;
        note_perf_form(namer, entry.symbol, function);
        const struct listed_block *last = namer->listed.count ? &ARRAY_LAST(namer->listed) : NULL;
        if (last && last->start == at->address && last->function != NO_ID)
            continue;
        *ARRAY_PUSH(namer->listed) = (struct listed_block){at->address, entry.size, at->line_start,
                                                           at->pattern_start, function};
    }
}

static uint64_t start_of_block(const void *block)
{
    return ((const struct listed_block *)block)->start;
}

/* Of those at one address, the first with a name counts.  */
static int compare_at_one_start(const void *left, const void *right)
{
    const struct listed_block *a = left, *b = right;
    return COMPARE(a->function == NO_ID, b->function == NO_ID);
}

static void make_blocks(struct copy_namer *namer)
{
    struct copy_symbols *copy = namer->copy;
    const struct listed_block *listed = namer->listed.items;
    bool after_label = false;
    ARRAY_RESERVE(copy->blocks, namer->listed.count);
    for (size_t i = 0, next = 0; i < namer->listed.count; i = next) {
        struct copy_block block = {listed[i].start, listed[i].start + listed[i].size,
                                   listed[i].line_start, listed[i].pattern_start,
                                   listed[i].function};
        while (next < namer->listed.count && listed[next].start == block.start)
            next++;
        uint64_t bound = next < namer->listed.count
                             ? listed[next].start
                             : namer->map->code.address + namer->map->code.size;
        if (!listed[i].size || (block.end > bound && bound > block.start))
            block.end = bound;
        if (block.end <= block.start)
            continue;
        bool goes_on =
            after_label && !listed[i].size && ARRAY_LAST(copy->blocks).function == block.function;
        if (block.function != NO_ID && goes_on)
            ARRAY_LAST(copy->symbols).end = block.end;
        else if (block.function != NO_ID)
            *ARRAY_PUSH(copy->symbols) =
                (struct copy_symbol){block.start, block.end, block.function, NO_ID};
        *ARRAY_PUSH(copy->blocks) = block;
        after_label = !listed[i].size;
    }
}

/* Whether a reader could take NAME for another function than FUNCTION.  */
static bool is_taken(const struct copy_namer *namer, struct span name, uint32_t function)
{
    struct map_entry entry;
    uint32_t form = intern_find(&namer->perf_forms, 0, name);
    return ends_in_stamp(name) || (form != NO_ID && namer->form_owners.items[form] != function) ||
           intern_find(&namer->copy->names, 0, name) != NO_ID || map_find(namer->map, name, &entry);
}

/* Count the functions that have each name.  Those that are only inlined count too, since
   perf prints their names where symbols stand.  */
static void count_bearers(struct copy_namer *namer)
{
    struct copy_symbols *copy = namer->copy;
    ARRAY_EACH (caller, namer->map->callers)
        copy_symbols_function(copy, caller->name, caller->place, caller->stamp);
    for (uint32_t function = 0; function < intern_count(&copy->functions); function++) {
        struct span key = intern_text(&copy->functions, function);
        uint32_t name = intern_add(&namer->copy->plain_names, 0, span_take_field(&key, '\n'));
        *ARRAY_PUSH(namer->plain_name_of) = name;
        ARRAY_REACH(namer->bearers, name);
        /* One with neither place nor stamp may be the same function as an earlier one.  */
        namer->bearers.items[name] += key.len > 1 || !namer->bearers.items[name];
    }
}

/* NAME if no other function has it, or else NAME:LINE, or else that with "#" and the function's
 * number.  */
static void name_function(struct copy_namer *namer, uint32_t function)
{
    uint32_t name = namer->plain_name_of.items[function];
    uint32_t line = intern_tag(&namer->copy->functions, function);
    struct buf *text = &namer->text;
    buf_set(text, intern_text(&namer->copy->plain_names, name));
    bool taken = namer->bearers.items[name] > 1 || is_taken(namer, buf_span(text), function);
    if (taken && line) {
        buf_add_char(text, ':');
        buf_add_number(text, line, 10);
        taken = is_taken(namer, buf_span(text), function);
    }
    for (; taken; taken = is_taken(namer, buf_span(text), function)) {
        buf_add_char(text, '#');
        buf_add_number(text, function, 10);
    }
    intern_add(&namer->copy->names, 0, buf_span(text));
}

void copy_symbols_make(struct copy_symbols *copy, const struct map *map)
{
    struct copy_namer namer = {.copy = copy, .map = map};
    map_addresses found = {0};
    if (!map->listed.count)
        map_list_addresses(map, &found);
    list_entries(&namer, map->listed.count ? &map->listed : &found);
    ARRAY_FREE(found);
    ARRAY_SORT_BY_KEY(namer.listed, start_of_block, compare_at_one_start);
    make_blocks(&namer);
    count_bearers(&namer);
    for (uint32_t function = 0; function < intern_count(&copy->functions); function++) {
        name_function(&namer, function);
        *ARRAY_PUSH(copy->first_symbols) = NO_ID;
    }
    for (size_t i = copy->symbols.count; i-- > 0;) {
        uint32_t *first = &copy->first_symbols.items[copy->symbols.items[i].function];
        copy->symbols.items[i].next = *first;
        *first = (uint32_t)i;
    }
    ARRAY_FREE(namer.listed);
    ARRAY_FREE(namer.form_owners);
    ARRAY_FREE(namer.bearers);
    ARRAY_FREE(namer.plain_name_of);
    intern_free(&namer.perf_forms);
    buf_free(&namer.text);
}

static bool ends_by(const void *block, const void *address)
{
    return ((const struct copy_block *)block)->end <= *(const uint64_t *)address;
}

size_t copy_symbols_block_after(const struct copy_symbols *copy, uint64_t address)
{
    return ARRAY_COUNT_BEFORE(copy->blocks, &address, ends_by);
}

void copy_symbols_free(struct copy_symbols *copy)
{
    ARRAY_FREE(copy->blocks);
    ARRAY_FREE(copy->symbols);
    ARRAY_FREE(copy->first_symbols);
    intern_free(&copy->functions);
    intern_free(&copy->names);
    intern_free(&copy->plain_names);
    buf_free(&copy->key);
}

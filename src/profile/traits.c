#include "profile/traits.h"

/* A function of the map that has the name of one with samples.  */
struct listed_sibling {
    uint32_t family; /* the same for those of one name and file */
    uint32_t line;
    struct span stamp;
    struct function_traits traits;
};

struct sibling_survey {
    struct intern names; /* of the functions with samples */
    struct intern families, keys, steps;
    ARRAY(struct listed_sibling) definitions; /* beside KEYS */
    struct buf key;
};

/* Its number, or NO_ID if no function with samples has that name.  */
static uint32_t meet(struct sibling_survey *survey, struct span name, struct place place,
                     struct span stamp)
{
    uint32_t named = intern_find(&survey->names, 0, name);
    if (named == NO_ID)
        return NO_ID;
    uint32_t family = intern_add(&survey->families, named, place.file);
    buf_set(&survey->key, BYTES_OF(place.line));
    buf_add(&survey->key, stamp);
    uint32_t id = intern_add(&survey->keys, family, buf_span(&survey->key));
    if (id == survey->definitions.count)
        *ARRAY_PUSH(survey->definitions) =
            (struct listed_sibling){family, place.line, .stamp = stamp};
    return id;
}

/* Recordings keep these hashes, so they must not follow the tables' own.  Never 0.  */
static uint32_t mix(uint32_t one, uint32_t other)
{
    uint64_t mixed = ((uint64_t)one << 32 | other) + 1;
    for (int round = 0; round < 2; round++)
        mixed = (mixed ^ mixed >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)(mixed >> 32) | 1;
}

/* The shape is a sum over the distinct steps from one line to the next, so that it depends neither
   on the order of the map nor on how often the compiler copied the code.  */
static void add_step(struct sibling_survey *survey, uint32_t id, uint32_t from, uint32_t to)
{
    struct listed_sibling *definition = &survey->definitions.items[id];
    const uint32_t step[] = {from - definition->line, to - definition->line};
    uint32_t known = intern_count(&survey->steps);
    if (intern_add(&survey->steps, id, BYTES_OF(step)) == known)
        definition->traits.shape += mix(step[0], step[1]);
}

static void meet_entry(struct sibling_survey *survey, const struct map_entry *entry)
{
    struct place place = {entry->place.file,
                          entry->defined_line ? entry->defined_line : entry->place.line};
    uint32_t id = meet(survey, entry->name, place, entry->stamp), last = entry->place.line;
    if (id == NO_ID)
        return;
    survey->definitions.items[id].traits.size += (uint32_t)entry->size;
    add_step(survey, id, last, last);
    struct line_row row;
    for (struct span rest = entry->rows; rest.len && line_row_take(&rest, &row);) {
        if (row.inlined || row.source || !row.line)
            continue;
        add_step(survey, id, last, row.line);
        last = row.line;
    }
}

static void read_definitions(struct sibling_survey *survey, const struct map *map)
{
    for (struct span text = buf_span(&map->text); text.len;) {
        struct span line = span_trim(span_take_line(&text));
        bool has_tabs = span_find(line, '\t');
        struct span symbol = has_tabs ? span_take_field(&line, '\t') : span_take_word(&line);
        struct span name = has_tabs ? span_take_field(&line, '\t') : span_take_word(&line);
        struct map_entry entry;
        if (intern_find(&survey->names, 0, span_trim(name)) != NO_ID &&
            map_find(map, span_trim(symbol), &entry))
            meet_entry(survey, &entry);
    }
    ARRAY_EACH (caller, map->callers)
        meet(survey, caller->name, caller->place, caller->stamp);
}

static int compare_definitions(const void *left, const void *right)
{
    const struct listed_sibling *a = *(struct listed_sibling *const *)left;
    const struct listed_sibling *b = *(struct listed_sibling *const *)right;
    if (a->family != b->family || a->line != b->line)
        return a->family != b->family ? COMPARE(a->family, b->family) : COMPARE(a->line, b->line);
    return a->stamp.len != b->stamp.len ? COMPARE(a->stamp.len, b->stamp.len)
                                        : span_compare(a->stamp, b->stamp);
}

static void number_siblings(struct sibling_survey *survey)
{
    ARRAY(struct listed_sibling *) sorted = {0};
    ARRAY_EACH (definition, survey->definitions)
        *ARRAY_PUSH(sorted) = definition;
    ARRAY_SORT(sorted, compare_definitions);
    for (size_t start = 0, end = 0; start < sorted.count; start = end) {
        uint32_t hash = 0;
        for (; end < sorted.count && sorted.items[end]->family == sorted.items[start]->family;
             end++)
            hash = mix(hash, mix(sorted.items[end]->traits.shape, sorted.items[end]->traits.size));
        for (size_t i = start; i < end; i++) {
            sorted.items[i]->traits.sibling = (uint32_t)(i - start);
            sorted.items[i]->traits.sibling_count = (uint32_t)(end - start);
            sorted.items[i]->traits.family = hash;
        }
    }
    ARRAY_FREE(sorted);
}

static void find_traits_by(const struct map *map, struct functions *functions,
                           const struct map *const *map_of, size_t count)
{
    struct sibling_survey survey = {0};
    for (size_t id = 0; id < count; id++)
        if (map_of[id] == map)
            intern_add(&survey.names, 0, functions->list.items[id].name);
    read_definitions(&survey, map);
    number_siblings(&survey);
    for (size_t id = 0; id < count; id++) {
        struct function *function = &functions->list.items[id];
        if (map_of[id] != map)
            continue;
        uint32_t found = meet(&survey, function->name, function->place, function->stamp);
        function->traits = survey.definitions.items[found].traits;
    }
    intern_free(&survey.names);
    intern_free(&survey.families);
    intern_free(&survey.keys);
    intern_free(&survey.steps);
    ARRAY_FREE(survey.definitions);
    buf_free(&survey.key);
}

void find_traits(struct functions *functions, const struct map *const *map_of, size_t count)
{
    struct intern done = {0};
    for (size_t id = 0; id < count; id++) {
        uintptr_t address = (uintptr_t)map_of[id];
        uint32_t known = intern_count(&done);
        if (address && intern_add(&done, 0, BYTES_OF(address)) == known)
            find_traits_by(map_of[id], functions, map_of, count);
    }
    intern_free(&done);
}

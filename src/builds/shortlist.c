/* An index over an image's maps, so that a symbol need not visit thousands of them.  */
#include "builds/map_choice.h"

#include "base/limits.h"

#include <libiberty.h>

enum { MOST_MAPS_ASKED = 16 };

/* Lists hold positions among the image's maps.  */
struct shortlists {
    struct intern symbols;
    ARRAY(struct map_list) lists;
    struct map_list always; /* those with rules, and those too large to index again */
    struct map_list result;
};

static void enter(struct shortlists *index, struct span symbol, uint32_t position)
{
    uint32_t id = intern_add(&index->symbols, 0, symbol);
    ARRAY_REACH(index->lists, id);
    struct map_list *list = &index->lists.items[id];
    if (!list->numbers.count || ARRAY_LAST(list->numbers) != position)
        *ARRAY_PUSH(list->numbers) = position;
}

static struct shortlists *make_index(const struct map_set *set, const struct map_list *maps)
{
    struct shortlists *index = xcalloc(1, sizeof *index);
    for (uint32_t position = 0; position < maps->numbers.count; position++) {
        struct map *map = set->maps.items[maps->numbers.items[position]].map;
        if (map->rules.count || map->text.len > MIB) {
            *ARRAY_PUSH(index->always.numbers) = position;
            continue;
        }
        for (struct span rest = span_without_bom(buf_span(&map->text)); rest.len;) {
            struct span line = span_without_newline(span_take_line(&rest));
            enter(index, span_take_word(&line), position);
        }
        const struct intern *forms = map_perf_forms(map);
        for (uint32_t id = 0; id < intern_count(forms); id++)
            enter(index, intern_text(forms, id), position);
    }
    return index;
}

const struct map_list *map_set_shortlist(const struct map_set *set, struct known_image *image,
                                         struct span symbol)
{
    if (image->maps.numbers.count <= MOST_MAPS_ASKED)
        return &image->maps;
    if (!image->shortlists)
        image->shortlists = make_index(set, &image->maps);
    struct shortlists *index = image->shortlists;
    uint32_t id = intern_find(&index->symbols, 0, span_take_word(&symbol));
    const struct map_list listed = id == NO_ID ? (struct map_list){0} : index->lists.items[id];
    const uint32_t *always = index->always.numbers.items;
    index->result.numbers.count = 0;
    for (size_t a = 0, b = 0; a < index->always.numbers.count || b < listed.numbers.count;) {
        bool takes_listed = b < listed.numbers.count && (a == index->always.numbers.count ||
                                                         listed.numbers.items[b] < always[a]);
        uint32_t position = takes_listed ? listed.numbers.items[b++] : always[a++];
        *ARRAY_PUSH(index->result.numbers) = image->maps.numbers.items[position];
    }
    return &index->result;
}

void shortlists_free(struct shortlists **index)
{
    if (!*index)
        return;
    ARRAY_EACH (list, (*index)->lists)
        ARRAY_FREE(list->numbers);
    ARRAY_FREE((*index)->lists);
    ARRAY_FREE((*index)->always.numbers);
    ARRAY_FREE((*index)->result.numbers);
    intern_free(&(*index)->symbols);
    free(*index);
    *index = NULL;
}

#include "copy/copy_names.h"

#include <libiberty.h>

/* More maps than this apply only where the input shows no images, and many were given.  */
enum { MOST_MAPS_TRIED = 16 };

/* The Nth map to try, or NULL after the last.  */
static struct map *map_to_try(const struct map_set *set, const struct known_image *image, size_t n)
{
    size_t count = image->maps.numbers.count;
    return n < count && n < MOST_MAPS_TRIED
               ? set->maps.items[image->maps.numbers.items[count - 1 - n]].map
               : NULL;
}

static bool may_be_of_copy(struct span text)
{
    return !ends_in_stamp(text) && !span_starts(text, "[") && !span_starts(text, "0x") &&
           !span_ends(text, "@plt");
}

enum copy_share copy_names_by_name(struct resolver *resolver, struct symbol *symbol)
{
    /* Without an image, "read" may as well be the C library's.  */
    if (symbol->form == FORM_WORD || !may_be_of_copy(symbol->text) ||
        (!symbol->image.len && span_all(symbol->text, is_word)))
        return ENTRY_IS_ALL;
    const struct known_image *image = map_set_discover(&resolver->maps, symbol->image);
    struct map *map;
    struct map_entry entry;
    enum copy_share share = ENTRY_IS_ALL;
    for (size_t n = 0; (map = map_to_try(&resolver->maps, image, n)); n++)
        if (map_find_copy_symbol(map, symbol->text, &entry, &share)) {
            symbol->text = entry.symbol;
            break;
        }
    return share;
}

bool copy_names_are_whole(struct resolver *resolver, struct span image, struct span text,
                          bool may_be_longer)
{
    const struct known_image *known = map_set_discover(&resolver->maps, image);
    struct map *map;
    for (size_t n = 0; may_be_of_copy(text) && (map = map_to_try(&resolver->maps, known, n)); n++)
        if (map_has_whole_copy_symbol(map, text, may_be_longer))
            return true;
    return false;
}

static uint64_t without_mapping(const struct known_image *image, uint64_t address)
{
    ARRAY_EACH (mapping, image->mappings)
        if (address - mapping->address < mapping->size &&
            address - mapping->offset >= mapping->size)
            return address - mapping->address + mapping->offset;
    return address;
}

/* The one ML program that frames have shown or that the user gave, or NULL.  Two programs may have
   one name at one address.  */
static const struct known_image *image_of_inlined(struct resolver *resolver, struct span text)
{
    const struct loaded_map *given = NULL;
    for (size_t i = 0; i < resolver->maps.given_count; i++) {
        const struct loaded_map *loaded = &resolver->maps.maps.items[i];
        if (!loaded->map->language.len || !map_may_have_copy_symbol(loaded->map, text))
            continue;
        if (given && build_ids_differ(&given->id, &loaded->id))
            return NULL;
        given = loaded;
    }
    if (resolver->last_program || !given || !given->binary)
        return resolver->has_two_programs ? NULL : resolver->last_program;
    char *path = lrealpath(given->binary);
    const struct known_image *image = map_set_discover(&resolver->maps, span_of(path));
    free(path);
    return image;
}

bool copy_names_by_address(struct resolver *resolver, struct symbol *symbol, bool is_inlined,
                           struct span address, struct span offset, uint64_t *new_offset)
{
    if (!offset.len || !may_be_of_copy(symbol->text))
        return false;
    const struct known_image *image = is_inlined ? image_of_inlined(resolver, symbol->text)
                                                 : map_set_discover(&resolver->maps, symbol->image);
    struct map *map;
    for (size_t n = 0; image && (map = map_to_try(&resolver->maps, image, n)); n++) {
        if (map->language.len && image->path.len) {
            resolver->has_two_programs |= resolver->last_program && resolver->last_program != image;
            resolver->last_program = image;
        }
        struct copy_frame frame = {symbol->text, .is_inlined = is_inlined};
        if (!map_may_have_copy_symbol(map, symbol->text) ||
            !span_to_number(span_trim(address), 16, &frame.address) ||
            !span_to_number(offset, 16, &frame.offset))
            continue;
        frame.address = without_mapping(image, frame.address);
        if (map_undo_copy_symbol(map, &frame)) {
            symbol->text = frame.symbol;
            symbol->image = is_inlined ? image->path : symbol->image;
            *new_offset = frame.offset;
            return true;
        }
    }
    return false;
}

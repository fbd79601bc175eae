#include "names/labels.h"

#include "languages/path.h"

bool labeler_init(struct labeler *labeler, struct name_cache *names, enum merge merge,
                  bool with_categories)
{
    *labeler = (struct labeler){.names = names, .merge = merge};
    labeler->has_categories = with_categories || merge > MERGE_FUNCTION;
    return !labeler->has_categories || categories_load(&labeler->categories, &names->resolver.maps);
}

void labeler_observe(struct labeler *labeler, struct symbol symbol)
{
    if (!labeler->has_categories)
        return;
    map_set_discover(&labeler->names->resolver.maps, symbol.image);
    categories_observe(&labeler->categories, symbol);
}

void labeler_free(struct labeler *labeler)
{
    categories_free(&labeler->categories);
    buf_free(&labeler->text);
}

void label_function(struct labeler *labeler, struct symbol symbol, struct span place,
                    struct name *out)
{
    if (labeler->merge != MERGE_NONE && symbol.form != FORM_SOURCE)
        symbol.text = native_without_clone(symbol.text);
    resolve(&labeler->names->resolver, symbol, out);
    if (symbol.form == FORM_SOURCE && !place_parse(place, &out->place))
        out->place = (struct place){0};
}

struct span label_category(struct labeler *labeler, struct symbol symbol, const struct name *name)
{
    return category_of(&labeler->categories, symbol, name);
}

static struct span module_of(struct symbol symbol, const struct name *name)
{
    struct span path = name->text;
    if (symbol.form == FORM_SOURCE)
        span_take(&path, "_res_");
    else if (name->origin != NAMED_BY_MAP && name->origin != NAMED_BY_OCAML && !name->map &&
             !(symbol.form == FORM_PERF && span_ends(path, ".entry")))
        return NO_TEXT;
    return path_module(path);
}

static struct span file_of(const struct name *name, struct span reported)
{
    struct place place;
    if (name->place.file.len)
        return name->place.file;
    return place_parse(reported, &place) && place.line ? place.file : NO_TEXT;
}

void label_widen(struct labeler *labeler, struct symbol symbol, struct span place,
                 struct name *name)
{
    if (labeler->merge <= MERGE_FUNCTION)
        return;
    struct span text = labeler->merge == MERGE_MODULE ? module_of(symbol, name)
                       : labeler->merge == MERGE_FILE ? file_of(name, place)
                                                      : label_category(labeler, symbol, name);
    /* What has no module or file goes under its category.  */
    if (!text.len) {
        struct span category = label_category(labeler, symbol, name);
        buf_set(&labeler->text, SPAN("<"));
        buf_add(&labeler->text, category);
        buf_add_char(&labeler->text, '>');
        text = buf_span(&labeler->text);
    }
    *name = (struct name){.origin = NAMED_BY_MAP, .text = text};
}

void label_add_identity(const struct name *name, struct buf *out)
{
    buf_add(out, name->text);
    buf_add(out, name->suffix);
    buf_add_char(out, '\n');
    buf_add(out, name->place.file);
    buf_add_bytes(out, &name->place.line, sizeof name->place.line);
    buf_add(out, name->stamp);
    buf_add_char(out, '\n');
}

#include "names/functions.h"

#include "languages/path.h"

bool functions_init(struct functions *functions, struct resolver *resolver, enum grouping grouping,
                    bool with_categories)
{
    *functions = (struct functions){resolver, grouping, .with_categories = with_categories};
    return !functions_need_rules(functions) ||
           categories_load(&functions->categories, &resolver->maps);
}

void functions_observe(struct functions *functions, struct symbol symbol)
{
    if (!functions_need_rules(functions) || symbol.form == FORM_SOURCE)
        return;
    map_set_discover(&functions->resolver->maps, symbol.image);
    categories_observe(&functions->categories, symbol);
}

void functions_declare(struct functions *functions, const char *language)
{
    if (language)
        categories_declare(&functions->categories, NO_TEXT, span_of(language));
}

static struct span module_of(struct symbol symbol, const struct name *name, struct span path)
{
    if (symbol.form == FORM_SOURCE)
        span_take(&path, "_res_");
    else if (!name_is_path(name) && !name->map &&
             !(symbol.form == FORM_PERF && languages_have_unit_code(path)))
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

/* What has no module or file goes under its category.  */
static struct span group_label(struct functions *functions, struct symbol symbol,
                               const struct name *name, struct span place)
{
    struct span text = functions->grouping == BY_MODULE ? module_of(symbol, name, name->text)
                       : functions->grouping == BY_FILE
                           ? file_of(name, place)
                           : category_of(&functions->categories, symbol, name);
    if (text.len)
        return text;
    buf_set(&functions->label, SPAN("<"));
    buf_add(&functions->label, category_of(&functions->categories, symbol, name));
    buf_add_char(&functions->label, '>');
    return buf_span(&functions->label);
}

static struct span take_bytes(struct span *key, size_t count)
{
    struct span taken = span_head(*key, count);
    *key = span_from(*key, count);
    return taken;
}

/* The entry's texts are slices of its key.  MORE splits one function into several entries.  */
static uint32_t enter(struct functions *functions, const struct name *name, struct span image,
                      struct span more)
{
    const struct span line = {(const char *)&name->place.line, sizeof name->place.line};
    const struct span parts[] = {name->text,  name->suffix, SPAN("\n"), name->place.file, line,
                                 name->stamp, SPAN("\n"),   image,      SPAN("\n"),       more};
    functions->key.len = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        buf_add(&functions->key, parts[i]);
    uint32_t id = intern_add(&functions->keys, 0, buf_span(&functions->key));
    if (id < functions->list.count)
        return id;
    struct span key = intern_text(&functions->keys, id), kept[COUNT_OF(parts)];
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        kept[i] = take_bytes(&key, parts[i].len);
    *ARRAY_PUSH(functions->list) = (struct function){.name = kept[0],
                                                     .suffix = kept[1],
                                                     .place = {kept[3], name->place.line},
                                                     .stamp = kept[5],
                                                     .image = kept[7],
                                                     .origin = name->origin,
                                                     .is_opaque = name->opaque,
                                                     .group = id,
                                                     .source = NO_ID};
    return id;
}

static uint32_t add(struct functions *functions, struct symbol symbol, const struct name *name,
                    struct span place)
{
    /* A rule may give two symbols of one function different categories.  */
    uint32_t group = NO_ID;
    struct span more = NO_TEXT;
    if (functions->grouping > BY_FUNCTION) {
        more = group_label(functions, symbol, name, place);
        group = enter(functions, &(struct name){.origin = NAMED_BY_MAP, .text = more},
                      functions->grouping == BY_CATEGORY ? NO_TEXT : symbol.image, NO_TEXT);
    } else if (functions->grouping == BY_SYMBOL && functions->with_categories) {
        more = category_of(&functions->categories, symbol, name);
    }
    size_t known = functions->list.count;
    uint32_t id = enter(functions, name, symbol.image, more);
    if (id < known)
        return id;
    struct function *function = &functions->list.items[id];
    function->group = group == NO_ID ? id : group;
    function->module = module_of(symbol, name, function->name);
    if (functions->with_categories)
        function->category = functions->grouping == BY_SYMBOL
                                 ? more
                                 : category_of(&functions->categories, symbol, name);
    function->kind = category_kind_of(function->category);
    return id;
}

uint32_t functions_add(struct functions *functions, struct symbol symbol, const struct name *name)
{
    return add(functions, symbol, name, NO_TEXT);
}

uint32_t functions_restore(struct functions *functions, struct symbol symbol,
                           const struct name *name, struct span category)
{
    uint32_t id = enter(functions, name, symbol.image, NO_TEXT);
    struct function *function = &functions->list.items[id];
    function->module = module_of(symbol, name, function->name);
    function->category = category;
    function->kind = category_kind_of(category);
    return id;
}

uint32_t functions_find(struct functions *functions, struct symbol symbol, struct span place,
                        struct name *name)
{
    if (functions->grouping != BY_SYMBOL && symbol.form != FORM_SOURCE)
        symbol.text = native_without_clone(symbol.text);
    resolve(functions->resolver, symbol, name);
    if (symbol.form == FORM_SOURCE && !place_parse(place, &name->place))
        name->place = (struct place){0};
    return add(functions, symbol, name, place);
}

void functions_free(struct functions *functions)
{
    ARRAY_FREE(functions->list);
    intern_free(&functions->keys);
    categories_free(&functions->categories);
    buf_free(&functions->key);
    buf_free(&functions->label);
}

bool function_is_unit_code(const struct function *function)
{
    return !function->stamp.len && function->place.line <= 1 &&
           languages_have_unit_code(function->name);
}

struct name function_name(const struct function *function)
{
    return (struct name){function->origin, function->name, function->suffix, function->place,
                         .stamp = function->stamp};
}

struct span function_definition(const struct function *function)
{
    return span_between(function->name.ptr, span_end(function->stamp));
}

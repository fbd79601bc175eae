#include "names/category.h"

#include "base/install.h"
#include "builds/image_name.h"

static const char *const names[CATEGORY_KIND_COUNT] = {
    [CATEGORY_USERS] = "",
    [CATEGORY_PROGRAM] = "program",
    [CATEGORY_STANDARD_LIBRARY] = "standard library",
    [CATEGORY_MAJOR_GC] = "major GC",
    [CATEGORY_MINOR_GC] = "minor GC",
    [CATEGORY_COMPACTION] = "GC compaction",
    [CATEGORY_GC] = "GC",
    [CATEGORY_USERS_GC] = "",
    [CATEGORY_ALLOCATION] = "allocation",
    [CATEGORY_WRITE_BARRIER] = "write barrier",
    [CATEGORY_COMPARE_AND_HASH] = "compare and hash",
    [CATEGORY_DOMAIN_SYNC] = "domain sync",
    [CATEGORY_GLUE] = "glue",
    [CATEGORY_BIGNUMS] = "bignums",
    [CATEGORY_RUNTIME] = "runtime",
    [CATEGORY_C_LIBRARY] = "C library",
    [CATEGORY_OTHER_LIBRARIES] = "other libraries",
    [CATEGORY_OTHER_C_CODE] = "other C code",
    [CATEGORY_KERNEL] = "kernel",
    [CATEGORY_UNKNOWN] = "unknown",
    [CATEGORY_WAITING] = "waiting",
    [CATEGORY_IDLE] = "idle",
    [CATEGORY_NOT_SAMPLED] = "not sampled",
    [CATEGORY_OTHER_PROGRAMS] = "other programs",
};

struct span category_name(enum category_kind kind)
{
    return span_of(names[kind]);
}

enum category_kind category_kind_of(struct span name)
{
    for (enum category_kind kind = CATEGORY_USERS; kind < CATEGORY_KIND_COUNT; kind++)
        if (span_is(name, names[kind]))
            return kind;
    return span_ends(name, " GC") || span_starts(name, "GC ") ? CATEGORY_USERS_GC : CATEGORY_USERS;
}

static bool load(struct categories *categories, const char *file)
{
    char *path = installed_map(file);
    bool loaded = map_set_add_file(&categories->shipped, path);
    free(path);
    return loaded;
}

bool categories_load(struct categories *categories, struct map_set *user)
{
    *categories = (struct categories){.user = user};
    /* A later map wins, and the first has the rules that match anything.  */
    bool loaded = load(categories, "system.map");
    EACH_LANGUAGE (language)
        loaded = loaded && (!language->runtime_map || load(categories, language->runtime_map));
    return loaded;
}

/* The Nth map to consult, or NULL after the last.  OWN are the image's.  */
static const struct loaded_map *map_in_turn(const struct categories *categories,
                                            const struct map_list *own, size_t n)
{
    const struct map_set *user = categories->user, *shipped = &categories->shipped;
    if (n < own->numbers.count)
        return &user->maps.items[own->numbers.items[own->numbers.count - 1 - n]];
    n -= own->numbers.count;
    return n < shipped->maps.count ? &shipped->maps.items[shipped->maps.count - 1 - n] : NULL;
}

static bool has_language(const struct categories *categories, uint32_t image, struct span language)
{
    return intern_find(&categories->languages, image, language) != NO_ID;
}

void categories_declare(struct categories *categories, struct span image, struct span language)
{
    intern_add(&categories->languages, intern_add(&categories->images, 0, image), language);
}

static struct rule_subject subject_of(struct symbol symbol)
{
    return (struct rule_subject){.symbol = native_without_clone(symbol.text),
                                 .image = image_file_name(symbol.image)};
}

void categories_observe(struct categories *categories, struct symbol symbol)
{
    uint32_t image = intern_add(&categories->images, 0, symbol.image);
    struct rule_subject subject = subject_of(symbol);
    /* Rules for runtimes that predate perf and build ids must not match a "recent" image.  */
    if (symbol.form == FORM_PERF)
        intern_add(&categories->languages, image, SPAN("recent"));
    const struct map_list *own = &map_set_discover(categories->user, symbol.image)->maps;
    const struct loaded_map *loaded;
    for (size_t n = 0; (loaded = map_in_turn(categories, own, n)); n++) {
        if (loaded->map->language.len)
            intern_add(&categories->languages, image, loaded->map->language);
        if (loaded->map->build_id.len)
            intern_add(&categories->languages, image, SPAN("recent"));
        ARRAY_EACH (rule, loaded->map->rules) {
            struct span language = rule->conditions.implies;
            struct span only = rule->conditions.only;
            if (language.len && !has_language(categories, image, language) &&
                (!only.len || has_language(categories, image, only)) &&
                rule_match(rule, &subject) == RULE_MATCHES)
                intern_add(&categories->languages, image, language);
        }
    }
}

static struct span category_in(const struct categories *categories, const struct map *map,
                               uint32_t image, const struct rule_subject *subject)
{
    struct map_entry entry;
    if (map_find(map, subject->symbol, &entry) && entry.category.len)
        return entry.category;
    /* Neighbouring rules mostly ask for the same language.  */
    struct span language = NO_TEXT;
    bool spoken = true;
    ARRAY_EACH (rule, map->rules) {
        if (!span_equal(rule->conditions.only, language)) {
            language = rule->conditions.only;
            spoken = !language.len || has_language(categories, image, language);
        }
        if (spoken && rule->entry.category.len && rule_match(rule, subject) == RULE_MATCHES)
            return rule->entry.category;
    }
    return NO_TEXT;
}

struct span category_of(struct categories *categories, struct symbol symbol,
                        const struct name *name)
{
    /* The map knows the symbol behind an address, or behind perf's form.  */
    if (name->map && !span_starts(name->entry.symbol, "/"))
        symbol.text = name->entry.symbol;
    uint32_t image = intern_add(&categories->images, 0, symbol.image);
    struct rule_subject subject = subject_of(symbol);
    subject.file = name->place.file;
    subject.name = name->origin == NAMED_BY_NOTHING ? NO_TEXT : name->text;
    /* mlmap's symbol for a stripped static function, which works for its caller.  */
    const char *callee = name->map ? span_search(symbol.text, ".callee.") : NULL;
    if (callee)
        subject = (struct rule_subject){.symbol = span_between(symbol.text.ptr, callee),
                                        .image = subject.image};
    const struct map_list *own = &map_set_discover(categories->user, symbol.image)->maps;
    const struct loaded_map *loaded;
    for (size_t n = 0; (loaded = map_in_turn(categories, own, n)); n++) {
        struct span category = category_in(categories, loaded->map, image, &subject);
        if (category.len)
            return category;
    }
    return category_name(CATEGORY_UNKNOWN);
}

void categories_free(struct categories *categories)
{
    map_set_free(&categories->shipped);
    intern_free(&categories->images);
    intern_free(&categories->languages);
}

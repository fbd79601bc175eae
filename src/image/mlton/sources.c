#include "image/mlton/sources.h"

/* No identifier mixes "<" with letters.  */
static bool names_branch(struct span first_word)
{
    const char *open = span_find_last(first_word, '<');
    return open && is_letter(span_at(span_between(open, span_end(first_word)), 1)) &&
           !span_is(first_word, "<main>");
}

/* Both a branch's name and a file's may hold blanks.  */
static struct span take_name(struct span *text, bool is_branch)
{
    size_t len = is_branch ? text->len : 0;
    while (len && !span_starts(span_from(*text, len - 1), "> "))
        len--;
    if (!len)
        return span_take_field(text, ' ');
    struct span name = span_head(*text, len);
    *text = span_from(*text, len + 1);
    return name;
}

static struct span without_functor_marks(struct arena *names, struct span path)
{
    if (!span_search(path, "_res_"))
        return path;
    struct buf clean = {0};
    while (path.len) {
        span_take(&path, "_res_");
        buf_add(&clean, span_take_field(&path, '.'));
        if (path.len)
            buf_add_char(&clean, '.');
    }
    struct span name = arena_copy(names, buf_span(&clean));
    buf_free(&clean);
    return name;
}

/* In a map, a field such as "size=10/a.sml:3" would be taken for an attribute.  */
static struct span unlike_attribute(struct arena *names, struct span text, const char *prefix)
{
    struct span rest = text = span_trim(text);
    if (!span_take_while(&rest, is_lower).len || !span_starts(rest, "="))
        return text;
    struct buf marked = {0};
    buf_add_string(&marked, prefix);
    buf_add(&marked, text);
    text = arena_copy(names, buf_span(&marked));
    buf_free(&marked);
    return text;
}

static struct source parse_source(struct arena *names, struct span text)
{
    struct span words = text, rest = text;
    struct source source = {.name = text, .is_branch = names_branch(span_take_word(&words))};
    if (span_to_u32(span_drop_while(&rest, is_digit), &source.place.line) &&
        span_drop(&rest, ": ")) {
        source.name = take_name(&rest, source.is_branch);
        source.place.file = unlike_attribute(names, rest, "./");
        source.is_basis = span_starts(rest, "$(SML_LIB)");
    }
    source.name = unlike_attribute(names, without_functor_marks(names, source.name), "?");
    if (!source.name.len)
        source.name = SPAN("?");
    return source;
}

uint32_t sources_add(struct sources *sources, struct span text)
{
    uint32_t id = intern_add(&sources->texts, 0, text);
    if (id == sources->all.count)
        *ARRAY_PUSH(sources->all) = parse_source(&sources->names, intern_text(&sources->texts, id));
    return id;
}

void sources_free(struct sources *sources)
{
    intern_free(&sources->texts);
    ARRAY_FREE(sources->all);
    arena_free(&sources->names);
}

#include "mapmaker/mlton/sources.h"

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

/* TEXT ends with ": LINE", or under Exn.keepHistory with " LINE.COLUMN".  */
static bool drop_line(struct span *text, uint32_t *line)
{
    struct span number = span_drop_while(text, is_digit);
    if (number.len && span_drop(text, "."))
        return span_to_u32(span_drop_while(text, is_digit), line) && span_drop(text, " ");
    return span_to_u32(number, line) && span_drop(text, ": ");
}

static struct dump_source parse_source(struct arena *names, struct span text)
{
    struct span words = text, first = span_take_word(&words);
    struct dump_source source = {.name = first, .is_branch = names_branch(first)};
    if (drop_line(&text, &source.place.line)) {
        source.name = take_name(&text, source.is_branch);
        source.place.file = span_trim(text);
        source.is_basis = span_starts(text, "$(SML_LIB)");
    } else if (span_starts(first, "<poly-")) {
        /* Equality and hashing, which the compiler writes for each type.  */
        source = (struct dump_source){.name = first, .is_basis = true};
    }
    source.name = span_trim(without_functor_marks(names, source.name));
    return source;
}

uint32_t sources_add(struct sources *sources, struct span text)
{
    uint32_t id = intern_add(&sources->texts, 0, text);
    if (id < sources->all.count)
        return id;
    struct dump_source source = parse_source(&sources->names, intern_text(&sources->texts, id));
    *ARRAY_PUSH(sources->all) = source;
    return entry_can_hold_name(source.name) ? id : NO_ID;
}

void sources_free(struct sources *sources)
{
    intern_free(&sources->texts);
    ARRAY_FREE(sources->all);
    arena_free(&sources->names);
}

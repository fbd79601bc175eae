#include "sources/landmarks.h"

#include "languages/path.h"

#include <assert.h>

/* A compiler may record the line of the first parameter, which may follow that of the name.  */
enum { LINES_BEFORE_LANDMARK = 1 };
/* Of one line or one file.  Each check reads all of it, and generated code can be very long.  */
enum { MOST_CHECKS = 32 };

static bool has_word(struct span text, struct span word)
{
    for (const char *at; text.len && (at = memmem(text.ptr, text.len, word.ptr, word.len));) {
        size_t start = (size_t)(at - text.ptr);
        if (!is_word(span_at(text, start - 1)) && !is_word(span_at(text, start + word.len)))
            return true;
        text = span_from(text, start + word.len);
        span_take_while(&text, is_word);
    }
    return false;
}

enum likeness reference_fit(const struct reference *reference, const struct source_text *source)
{
    size_t right = 0, wrong = 0;
    struct span rest = source_text_lines(source);
    uint32_t line = 1;
    ARRAY_EACH (landmark, reference->landmarks) {
        if (landmark - reference->landmarks.items >= MOST_CHECKS &&
            landmark[-MOST_CHECKS].line == landmark->line)
            continue;
        for (; line + LINES_BEFORE_LANDMARK < landmark->line && rest.len; line++)
            span_take_line(&rest);
        struct span after = rest;
        for (uint32_t each = line; each <= landmark->line && after.len; each++)
            span_take_line(&after);
        ++*(has_word(span_between(rest.ptr, after.ptr), landmark->name) ? &right : &wrong);
    }
    return right + wrong == 0 ? CANNOT_TELL : right > 2 * wrong ? FITS : DIFFERS;
}

bool reference_is_named_in(const struct reference *reference, const struct source_text *source)
{
    size_t checked = 0, named = 0;
    for (; checked < reference->landmarks.count && checked < MOST_CHECKS; checked++)
        named += has_word(source_text_lines(source), reference->landmarks.items[checked].name);
    return 2 * named > checked;
}

static bool is_nameless(struct span part)
{
    static const char *const nameless[] = {"", "(fun)", "fn", "entry", "<main>"};
    return span_is_any(part, nameless, COUNT_OF(nameless)) || span_starts(part, "fun_");
}

/* Whether NAME follows "let", "fun" or the like, with only "rec" or an attribute between.  */
static bool defines(struct span line, struct span name)
{
    static const char *const starts[] = {"let", "and", "fun", "val", "method"};
    for (bool may_follow = false; line.len;) {
        if (span_take(&line, "[@"))
            span_take_field(&line, ']');
        if (may_follow && span_equal(span_head(line, name.len), name) &&
            !is_word(span_at(line, name.len)) && span_at(line, name.len) != '\'')
            return true;
        struct span word = span_take_while(&line, is_word);
        if (!word.len)
            line = span_from(line, 1);
        else if (!span_is(word, "rec"))
            may_follow = span_is_any(word, starts, COUNT_OF(starts));
    }
    return false;
}

/* The first line from FIRST on that defines NAME, or 0.  */
static uint32_t next_definition(const struct source_text *source, struct span name, uint32_t first)
{
    struct span rest = source_text_lines(source);
    for (uint32_t number = 1; rest.len; number++) {
        struct span line = span_take_line(&rest);
        if (number >= first && defines(line, name))
            return number;
    }
    return 0;
}

uint32_t line_that_defines(const struct source_text *source, struct span name)
{
    uint32_t line = 0;
    while (name.len) {
        struct span part = path_take_part(&name);
        if (is_nameless(part) || (*part.ptr >= 'A' && *part.ptr <= 'Z'))
            continue;
        uint32_t next = next_definition(source, path_unbracket(part), line);
        if (!next || (!line && next_definition(source, path_unbracket(part), next + 1)))
            return 0;
        line = next;
    }
    return line;
}

static void add_landmark(struct reference *reference, struct span name, uint32_t line)
{
    const char *dot = span_find(name, '.');
    if (dot && !reference->outer_module.len)
        reference->outer_module = span_between(name.ptr, dot);
    name = path_last_part(name);
    if (!is_nameless(name))
        *ARRAY_PUSH(reference->landmarks) = (struct landmark){line, path_unbracket(name)};
}

static int compare_landmarks(const void *a, const void *b)
{
    return COMPARE(((const struct landmark *)a)->line, ((const struct landmark *)b)->line);
}

void part_namesakes(struct profile *profile, struct functions *functions)
{
    struct intern modules = {0}; /* tagged with a source */
    ARRAY(uint32_t) source_of_module = {0}, was = {0};
    ARRAY(bool) is_taken = {0};
    ARRAY_REACH(is_taken, profile->sources.count);
    ARRAY_EACH (function, functions->list) {
        uint32_t old = *ARRAY_PUSH(was) = function->source;
        struct span name = function->name;
        if (old == NO_ID || !span_starts(profile->sources.items[old].directory, DUNE_ROOT))
            continue;
        uint32_t id = intern_add(&modules, old, span_take_field(&name, '.'));
        if (id == source_of_module.count) {
            struct source copy = profile->sources.items[old];
            *ARRAY_PUSH(source_of_module) =
                is_taken.items[old] ? (uint32_t)profile->sources.count : old;
            if (is_taken.items[old])
                *ARRAY_PUSH(profile->sources) = copy;
            is_taken.items[old] = true;
        }
        assert(id < source_of_module.count);
        function->source = source_of_module.items[id];
    }
    ARRAY_EACH (location, profile->locations)
        if (location->function < was.count && location->source == was.items[location->function])
            location->source = functions->list.items[location->function].source;
    intern_free(&modules);
    ARRAY_FREE(source_of_module);
    ARRAY_FREE(was);
    ARRAY_FREE(is_taken);
}

struct references references_of(const struct profile *profile)
{
    struct references references = {0};
    ARRAY_EACH (source, profile->sources)
        ARRAY_PUSH(references.list)->source = *source;
    ARRAY_EACH (function, profile->functions->list)
        if (function->source < references.list.count)
            add_landmark(&references.list.items[function->source], function->name, function->line);
    ARRAY_EACH (reference, references.list)
        ARRAY_SORT(reference->landmarks, compare_landmarks);
    return references;
}

void references_free(struct references *references)
{
    ARRAY_EACH (reference, references->list)
        ARRAY_FREE(reference->landmarks);
    ARRAY_FREE(references->list);
}

#include "profile/pattern.h"

#include "base/diag.h"
#include "base/limits.h"
#include "names/spelling.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <libiberty.h>
#include <pcre2.h>

struct matcher {
    struct span pattern;
    pcre2_code *code; /* NULL while exact names are sought */
    pcre2_match_data *match;
    pcre2_match_context *context;
    int error;
};

struct function_search {
    struct selection *selection;
    struct profile *const *profiles;
    struct buf label;
};

void selection_add(struct selection *selection, enum side side, uint32_t function)
{
    ARRAY_REACH(selection->flags[side], function);
    selection->flags[side].items[function] = true;
    selection->count++;
}

struct span matcher_exact_name(const struct matcher *matcher)
{
    return matcher->code ? NO_TEXT : matcher->pattern;
}

bool matcher_accepts(struct matcher *matcher, struct span text)
{
    if (!matcher->code)
        return span_equal(text, matcher->pattern);
    if (!text.len || matcher->error)
        return false;
    int result = pcre2_match(matcher->code, (PCRE2_SPTR)text.ptr, text.len, 0, 0, matcher->match,
                             matcher->context);
    if (result < PCRE2_ERROR_NOMATCH)
        matcher->error = result;
    return result >= 0;
}

static bool compile(struct matcher *matcher)
{
    int error;
    PCRE2_SIZE offset;
    matcher->code = pcre2_compile((PCRE2_SPTR)matcher->pattern.ptr, matcher->pattern.len,
                                  PCRE2_NEVER_UTF, &error, &offset, NULL);
    if (!matcher->code) {
        matcher->error = error;
        return false;
    }
    pcre2_jit_compile(matcher->code, PCRE2_JIT_COMPLETE);
    matcher->match = pcre2_match_data_create(1, NULL);
    matcher->context = pcre2_match_context_create(NULL);
    if (!matcher->match || !matcher->context)
        xmalloc_failed(0);
    pcre2_set_match_limit(matcher->context, LIMIT_RULE_STEPS);
    return true;
}

bool pattern_pick(const char *option, const char *pattern, const char *kind,
                  bool (*pick)(struct matcher *, void *context), void *context)
{
    struct matcher matcher = {.pattern = span_of(pattern)};
    if (!pick(&matcher, context) && compile(&matcher))
        pick(&matcher, context);
    pcre2_code_free(matcher.code);
    pcre2_match_data_free(matcher.match);
    pcre2_match_context_free(matcher.context);
    if (!matcher.error)
        return true;
    PCRE2_UCHAR message[256];
    pcre2_get_error_message(matcher.error, message, sizeof message);
    return diag_fail(option, 0, "'%s' is no %s's name, and as a pattern: %s", pattern, kind,
                     (char *)message);
}

static bool matches(struct matcher *matcher, const struct function *function, struct buf *label)
{
    struct name name = function_name(function);
    label->len = 0;
    spell(label, &name, NO_TEXT, STYLE_TEXT, &(struct spelling){0});
    return matcher_accepts(matcher, span_head(buf_span(label), name.text.len + name.suffix.len)) ||
           matcher_accepts(matcher, matcher->code ? name.place.file : buf_span(label));
}

static bool pick_functions(struct matcher *matcher, void *context)
{
    struct function_search *search = context;
    size_t before = search->selection->count;
    for (enum side side = CURRENT; side < SIDE_COUNT && search->profiles[side]; side++)
        for (uint32_t id = 0; id < search->profiles[side]->functions->list.count; id++)
            if (matches(matcher, profile_function(search->profiles[side], id), &search->label))
                selection_add(search->selection, side, id);
    return search->selection->count > before;
}

bool selection_add_matches(struct selection *selection, const char *option, const char *pattern,
                           struct profile *const profiles[SIDE_COUNT])
{
    struct function_search search = {selection, profiles, {0}};
    bool is_valid = pattern_pick(option, pattern, "function", pick_functions, &search);
    buf_free(&search.label);
    return is_valid;
}

void selection_free(struct selection *selection)
{
    for (enum side side = CURRENT; side < SIDE_COUNT; side++)
        ARRAY_FREE(selection->flags[side]);
}

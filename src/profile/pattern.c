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
    struct buf label;
};

void selection_add(struct selection *selection, enum side side, uint32_t function)
{
    ARRAY_REACH(selection->flags[side], function);
    selection->flags[side].items[function] = true;
    selection->count++;
}

static bool search(struct matcher *matcher, struct span text)
{
    if (!text.len || matcher->error)
        return false;
    int result = pcre2_match(matcher->code, (PCRE2_SPTR)text.ptr, text.len, 0, 0, matcher->match,
                             matcher->context);
    if (result < PCRE2_ERROR_NOMATCH)
        matcher->error = result;
    return result >= 0;
}

static bool matches(struct matcher *matcher, const struct function *function)
{
    struct name name = function_name(function);
    matcher->label.len = 0;
    spell(&matcher->label, &name, NO_TEXT, STYLE_TEXT, &(struct spelling){0});
    struct span label = buf_span(&matcher->label),
                bare = span_head(label, name.text.len + name.suffix.len);
    return matcher->code
               ? search(matcher, bare) || search(matcher, name.place.file)
               : span_equal(bare, matcher->pattern) || span_equal(label, matcher->pattern);
}

static void select_all(struct selection *selection, struct matcher *matcher,
                       struct profile *const profiles[SIDE_COUNT])
{
    for (enum side side = CURRENT; side < SIDE_COUNT && profiles[side]; side++)
        for (uint32_t id = 0; id < profiles[side]->functions->list.count; id++)
            if (matches(matcher, profile_function(profiles[side], id)))
                selection_add(selection, side, id);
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

bool selection_add_matches(struct selection *selection, const char *option, const char *pattern,
                           struct profile *const profiles[SIDE_COUNT])
{
    struct matcher matcher = {.pattern = span_of(pattern)};
    size_t before = selection->count;
    select_all(selection, &matcher, profiles);
    if (selection->count == before && compile(&matcher))
        select_all(selection, &matcher, profiles);
    pcre2_code_free(matcher.code);
    pcre2_match_data_free(matcher.match);
    pcre2_match_context_free(matcher.context);
    buf_free(&matcher.label);
    if (!matcher.error)
        return true;
    PCRE2_UCHAR message[256];
    pcre2_get_error_message(matcher.error, message, sizeof message);
    return diag_fail(option, 0, "'%s' is no function's name, and as a pattern: %s", pattern,
                     (char *)message);
}

void selection_free(struct selection *selection)
{
    for (enum side side = CURRENT; side < SIDE_COUNT; side++)
        ARRAY_FREE(selection->flags[side]);
}

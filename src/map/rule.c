#include "map/rule.h"

#include "base/diag.h"
#include "base/limits.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <libiberty.h>
#include <pcre2.h>

enum { SYMBOL, IMAGE, FILE_NAME, NAME, PATTERN_COUNT };

struct patterns {
    pcre2_code *codes[PATTERN_COUNT];
    pcre2_match_data *match;
    pcre2_match_context *context;
};

static bool fail_pattern(const struct rule *rule, int error, struct span text)
{
    PCRE2_UCHAR message[256];
    pcre2_get_error_message(error, message, sizeof message);
    return diag_fail(rule->path, rule->line, "bad rule '%.*s': %s", SPAN_ARG(span_head(text, 60)),
                     (char *)message);
}

static bool compile(struct rule *rule, size_t index, struct span pattern)
{
    if (!pattern.len && index != SYMBOL)
        return true;
    uint32_t options = PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_DOTALL | PCRE2_NEVER_UTF;
    int error;
    PCRE2_SIZE offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern.ptr, pattern.len, options, &error, &offset, NULL);
    if (!code)
        return fail_pattern(rule, error, pattern);
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    rule->patterns->codes[index] = code;
    return true;
}

/* Find a group that the name uses and the pattern lacks now, and not in the middle of the output.
 */
static bool check_groups(const struct rule *rule)
{
    uint32_t groups = 0, used;
    pcre2_pattern_info(rule->patterns->codes[SYMBOL], PCRE2_INFO_CAPTURECOUNT, &groups);
    for (struct span rest = rule->entry.name; span_find(rest, '$');) {
        span_take_field(&rest, '$');
        if (span_take(&rest, "$"))
            continue;
        bool braced = span_take(&rest, "{");
        if (!span_to_u32(span_take_while(&rest, is_digit), &used) || used > groups ||
            (braced && !span_take(&rest, "}")))
            return diag_fail(rule->path, rule->line,
                             "in a rule's name, '$' must be doubled or give a group's number");
    }
    return true;
}

bool rule_compile(struct rule *rule)
{
    struct patterns *patterns = rule->patterns = xcalloc(1, sizeof *patterns);
    struct span pattern = {rule->entry.symbol.ptr + 1, rule->entry.symbol.len - 2};
    if (!compile(rule, SYMBOL, pattern) || !compile(rule, IMAGE, rule->conditions.image) ||
        !compile(rule, FILE_NAME, rule->conditions.file) ||
        !compile(rule, NAME, rule->conditions.name) || !check_groups(rule))
        return false;
    patterns->match = pcre2_match_data_create_from_pattern(patterns->codes[SYMBOL], NULL);
    patterns->context = pcre2_match_context_create(NULL);
    if (!patterns->match || !patterns->context)
        xmalloc_failed(0);
    pcre2_set_match_limit(patterns->context, LIMIT_RULE_STEPS);
    return true;
}

void rule_free(struct rule *rule)
{
    if (!rule->patterns)
        return;
    for (size_t i = 0; i < PATTERN_COUNT; i++)
        pcre2_code_free(rule->patterns->codes[i]);
    pcre2_match_data_free(rule->patterns->match);
    pcre2_match_context_free(rule->patterns->context);
    free(rule->patterns);
}

enum rule_result rule_match(const struct rule *rule, const struct rule_subject *subject)
{
    static bool said;
    const struct patterns *patterns = rule->patterns;
    const struct span texts[] = {subject->symbol, subject->image, subject->file, subject->name};
    for (size_t i = PATTERN_COUNT; i-- > 0;) {
        if (!patterns->codes[i])
            continue;
        int result = pcre2_match(patterns->codes[i], (PCRE2_SPTR)(texts[i].len ? texts[i].ptr : ""),
                                 texts[i].len, 0, 0, patterns->match, patterns->context);
        if (result == PCRE2_ERROR_NOMATCH)
            return RULE_DIFFERS;
        if (result < 0) {
            diag_once(&said,
                      "%s:%zu: the rule's matching effort passes its limit of %d steps; "
                      "such symbols are left as they are",
                      rule->path, rule->line, LIMIT_RULE_STEPS);
            return RULE_PAST_LIMIT;
        }
    }
    return RULE_MATCHES;
}

bool rule_add_name(const struct rule *rule, struct span symbol, struct buf *out)
{
    const struct patterns *patterns = rule->patterns;
    PCRE2_SIZE length = LIMIT_NAME;
    PCRE2_UCHAR *room = (PCRE2_UCHAR *)buf_reserve(out, length);
    int result =
        pcre2_substitute(patterns->codes[SYMBOL], (PCRE2_SPTR)symbol.ptr, symbol.len, 0,
                         PCRE2_SUBSTITUTE_UNSET_EMPTY, patterns->match, patterns->context,
                         (PCRE2_SPTR)rule->entry.name.ptr, rule->entry.name.len, room, &length);
    static bool said;
    if (result == PCRE2_ERROR_NOMEMORY)
        diag_once(&said,
                  "%s:%zu: the rule's name passes the name limit of %d KiB; "
                  "such symbols are left as they are",
                  rule->path, rule->line, LIMIT_NAME / KIB);
    if (result <= 0)
        return false;
    out->len += length;
    return length > 0;
}

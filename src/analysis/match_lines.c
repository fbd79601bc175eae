/* A function whose code has the same lines in the same order is matched line by line.  In any
   other, a line is matched only by what it calls.  */
#include "analysis/match.h"

/* Fewer may be strays from another line that calls the same.  */
enum { FEWEST_CALL_SAMPLES = 3 };

/* The lines, counted from the caller's first, from which one function calls another.  */
struct call_lines {
    uint32_t caller; /* its match's number */
    uint32_t line[SIDE_COUNT];
    uint64_t samples[SIDE_COUNT];
    bool has_several;
};

struct line_partner {
    uint32_t line;
    bool has_several;
};

struct line_matcher {
    const struct figures *figures;
    struct matches *matches;
    struct intern call_keys, partner_keys;
    ARRAY(struct call_lines) calls;
    ARRAY(struct line_partner) partners;
    ARRAY(bool) has_moved; /* for each match's number */
};

static void note_call(struct line_matcher *matcher, const struct visit *visit, size_t frame)
{
    const struct figures *figures = matcher->figures;
    const struct function_match *caller = visit_match(figures, visit, frame);
    const struct location *site = visit_location(visit, frame);
    const struct function *callee =
        profile_function(visit->profile, visit_location(visit, frame - 1)->function);
    /* Any line that allocates may be the one that calls the collector.  */
    if (!caller->is_paired || caller->is_same_code || caller->is_merged || site->source == NO_ID ||
        category_is_collector(callee->kind))
        return;
    uint32_t id = intern_add(&matcher->call_keys, caller->number,
                             BYTES_OF(visit_match(figures, visit, frame - 1)->number));
    ARRAY_REACH(matcher->calls, id);
    struct call_lines *call = &matcher->calls.items[id];
    uint32_t line = line_in_function(visit->profile, site);
    call->has_several |= call->samples[visit->side] && call->line[visit->side] != line;
    call->caller = caller->number;
    call->line[visit->side] = line;
    call->samples[visit->side] += visit->sample->amount.count;
}

static struct span partner_key(uint32_t key[2], enum side side, uint32_t line)
{
    key[0] = side;
    key[1] = line;
    return (struct span){(const char *)key, 2 * sizeof *key};
}

static void join_lines(struct line_matcher *matcher, const struct call_lines *call)
{
    matcher->has_moved.items[call->caller] |= call->line[CURRENT] != call->line[BASE];
    for (enum side side = CURRENT; side < SIDE_COUNT; side++) {
        uint32_t key[2], other = call->line[side == BASE ? CURRENT : BASE];
        uint32_t id = intern_add(&matcher->partner_keys, call->caller,
                                 partner_key(key, side, call->line[side]));
        if (id == matcher->partners.count)
            ARRAY_PUSH(matcher->partners)->line = other;
        matcher->partners.items[id].has_several |= matcher->partners.items[id].line != other;
    }
}

/* The one line of the other side that makes the calls of LINE; or NULL.  */
static const uint32_t *partner_of(const struct line_matcher *matcher, uint32_t number,
                                  enum side side, uint32_t line)
{
    uint32_t key[2], id = intern_find(&matcher->partner_keys, number, partner_key(key, side, line));
    return id >= matcher->partners.count || matcher->partners.items[id].has_several
               ? NULL
               : &matcher->partners.items[id].line;
}

static int64_t line_now(const struct line_matcher *matcher, enum side side,
                        const struct location *location)
{
    const struct function_match *match = &matcher->matches->of[side][location->function];
    uint32_t line = line_in_function(matcher->figures->profiles[side], location);
    if (match->is_merged)
        return NO_MATCHING_LINE;
    if (!match->has_moved || location->precision >= AT_DEFINITION)
        return line;
    const uint32_t *other = partner_of(matcher, match->number, side, line);
    if (!other || !partner_of(matcher, match->number, side == BASE ? CURRENT : BASE, *other))
        return NO_MATCHING_LINE;
    return side == BASE ? *other : line;
}

static void pair_by_calls(struct line_matcher *matcher)
{
    EACH_SAMPLE (visit, matcher->figures)
        for (size_t i = 1; i < visit.sample->depth && visit.is_main; i++)
            if (i == 1 || visit.stack[i] != visit.stack[i - 1] ||
                visit.stack[i] != visit.stack[i - 2])
                note_call(matcher, &visit, i);
    ARRAY_EACH (call, matcher->calls)
        if (!call->has_several && call->samples[CURRENT] >= FEWEST_CALL_SAMPLES &&
            call->samples[BASE] >= FEWEST_CALL_SAMPLES)
            join_lines(matcher, call);
}

void match_lines(const struct figures *figures, struct matches *matches)
{
    struct line_matcher matcher = {figures, .matches = matches};
    ARRAY_REACH(matcher.has_moved, matches->count);
    if (figures_compare(figures))
        pair_by_calls(&matcher);
    for (enum side side = CURRENT; side < SIDE_COUNT && figures->profiles[side]; side++) {
        const struct profile *profile = figures->profiles[side];
        for (size_t id = 0; id < profile->functions->list.count; id++)
            matches->of[side][id].has_moved |=
                matcher.has_moved.items[matches->of[side][id].number];
        matches->line_at[side] =
            figures_allocate(figures, profile->locations.count * sizeof *matches->line_at[side]);
        for (size_t id = 0; id < profile->locations.count; id++)
            matches->line_at[side][id] = line_now(&matcher, side, &profile->locations.items[id]);
    }
    intern_free(&matcher.call_keys);
    intern_free(&matcher.partner_keys);
    ARRAY_FREE(matcher.calls);
    ARRAY_FREE(matcher.partners);
    ARRAY_FREE(matcher.has_moved);
}

struct source_line line_matched(const struct figures *figures, uint32_t location)
{
    const struct profile *base = figures->profiles[BASE];
    const struct location *old = &base->locations.items[location];
    const struct function *now =
        figures->rows.items[figures->row_at[BASE].items[location]].function;
    if (!now || old->source == NO_ID ||
        old->source != profile_function(base, old->function)->source ||
        line_has_no_match(figures, BASE, location))
        return (struct source_line){NO_ID, 0};
    return (struct source_line){now->source,
                                now->line + (uint32_t)figures->matches->line_at[BASE][location]};
}

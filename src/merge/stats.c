#include "merge/stats.h"

#include "base/diag.h"

static enum outcome outcome_of(bool is_named, bool is_opaque)
{
    return is_named ? OUTCOME_NAMED : is_opaque ? OUTCOME_OPAQUE : OUTCOME_READABLE;
}

static void note(struct symbol_stats *stats, struct symbol symbol, enum outcome outcome)
{
    uint32_t image = intern_add(&stats->seen, 0, symbol.image) + 1,
             known = intern_count(&stats->seen);
    if (intern_add(&stats->seen, image * FORM_COUNT + symbol.form, symbol.text) == known)
        stats->counts[outcome]++;
}

void stats_observe(void *context, struct symbol symbol, const struct name *name)
{
    enum outcome outcome = outcome_of(name->origin != NAMED_BY_NOTHING, name->opaque);
    if (symbol.form != FORM_WORD || outcome != OUTCOME_READABLE)
        note(context, symbol, outcome);
}

static void say(struct span what, const uint64_t *counts, bool with_counts)
{
    static const char *const words[] = {"named", "left opaque", "readable already"};
    uint64_t total = counts[OUTCOME_NAMED] + counts[OUTCOME_OPAQUE] + counts[OUTCOME_READABLE];
    struct buf line = {0};
    for (size_t i = 0; i < OUTCOME_COUNT; i++) {
        buf_printf(&line, "%s%.1f%% %s", i ? ", " : "",
                   total ? 100 * (double)counts[i] / (double)total : 0, words[i]);
        if (with_counts)
            buf_printf(&line, " (%ju of %ju)", (uintmax_t)counts[i], (uintmax_t)total);
    }
    diag_note("%.*s: %s", SPAN_ARG(what), buf_string(&line));
    buf_free(&line);
}

void stats_write_symbols(const struct symbol_stats *stats)
{
    say(SPAN("symbols"), stats->counts, true);
}

void stats_write(const struct profile *profile)
{
    struct symbol_stats symbols = {0};
    ARRAY_EACH (location, profile->locations)
        note(&symbols, profile_symbol(profile, location),
             outcome_of(location->is_named, location->is_opaque));
    stats_write_symbols(&symbols);
    intern_free(&symbols.seen);

    ARRAY(uint64_t) weights = {0};
    ARRAY_REACH(weights, profile->events.count * OUTCOME_COUNT);
    ARRAY_EACH (sample, profile->samples) {
        const struct location *top = &profile->locations.items[sample->top];
        weights.items[sample->event * OUTCOME_COUNT + outcome_of(top->is_named, top->is_opaque)] +=
            sample->amount.weight;
    }
    struct buf what = {0};
    for (size_t event = 0; event < profile->events.count && profile->locations.count; event++) {
        struct span name = profile->events.items[event].name;
        buf_set(&what, span_starts(name, "samples") ? NO_TEXT : SPAN("samples of "));
        buf_add(&what, name);
        say(buf_span(&what), &weights.items[event * OUTCOME_COUNT], false);
    }
    buf_free(&what);
    ARRAY_FREE(weights);
}

#include "export/stats.h"

#include "base/diag.h"

enum outcome { NAMED, OPAQUE, READABLE, OUTCOME_COUNT };

static enum outcome outcome_of(const struct name *name)
{
    if (name->origin != NAMED_BY_NOTHING)
        return NAMED;
    return name->opaque ? OPAQUE : READABLE;
}

void stats_observe(void *context, struct symbol symbol, const struct name *name)
{
    if (symbol.form != FORM_WORD || outcome_of(name) != READABLE) {
        profile_begin_stack(context);
        profile_add_frame(context, &symbol);
    }
}

static void say(struct span what, const uint64_t *counts, bool with_counts)
{
    static const char *const words[] = {"named", "left opaque", "readable already"};
    uint64_t total = counts[NAMED] + counts[OPAQUE] + counts[READABLE];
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

void stats_report(const struct profile *profile, struct resolver *resolver)
{
    ARRAY(enum outcome) outcomes = {0};
    uint64_t symbols[OUTCOME_COUNT] = {0};
    for (uint32_t site = 0; site < profile_site_count(profile); site++) {
        struct name name;
        resolve(resolver, profile_symbol(profile, site), &name);
        symbols[*ARRAY_PUSH(outcomes) = outcome_of(&name)]++;
    }
    say(SPAN("symbols"), symbols, true);

    struct buf what = {0};
    for (uint32_t event = 0; event < profile->events.count && outcomes.count; event++) {
        uint64_t weights[OUTCOME_COUNT] = {0};
        for (uint32_t id = 0; id < profile_sample_count(profile); id++) {
            struct sample sample = profile_sample(profile, id);
            if (sample.event == event)
                weights[outcomes.items[sample_site(&sample, 0)]] += sample.amount.weight;
        }
        struct span name = profile->events.items[event].name;
        buf_set(&what, span_starts(name, "samples") ? NO_TEXT : SPAN("samples of "));
        buf_add(&what, name);
        say(buf_span(&what), weights, false);
    }
    buf_free(&what);
    ARRAY_FREE(outcomes);
}

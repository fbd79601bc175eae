/* How far a profile's stacks and names can be trusted, and what would give better ones.  */
#include "analysis/figures.h"

#include "languages/language.h"

#include <assert.h>

enum { MANY_SHORT_PERCENT = 25 };

/* What a stack shows.  */
struct stack_sight {
    size_t calls; /* frames that are not inlined */
    size_t known; /* those of them that are the process's own, and have a symbol */
    bool has_ml, is_incomplete, has_top_level;
};

struct command_sight {
    bool has_ml;
    uint64_t without_ml; /* the weight of its other stacks that look whole */
};

static struct stack_sight sight_of(const struct profile *profile, const struct location *location)
{
    const struct function *function = profile_function(profile, location->function);
    bool is_call = !location_is_inlined(location),
         is_incomplete = span_is(function->name, INCOMPLETE_FRAME);
    bool is_known = function->kind != CATEGORY_KERNEL && function->kind != CATEGORY_UNKNOWN;
    return (struct stack_sight){is_call, is_call && is_known, function_is_ml(function),
                                is_incomplete, languages_have_top_level(function->name)};
}

void figures_judge_stacks(struct figures *figures)
{
    const struct profile *profile = figures->profiles[CURRENT];
    ARRAY(struct stack_sight) sights = {0};
    ARRAY_EACH (location, profile->locations)
        *ARRAY_PUSH(sights) = sight_of(profile, location);
    /* The programs that an ML program is run with, such as a shell, rightly have no ML frame.  */
    struct intern commands = {0};
    ARRAY(struct command_sight) by_command = {0};
    bool has_inlined = false;
    EACH_SAMPLE (visit, figures) {
        const struct sample *sample = visit.sample;
        if (visit.series != 0)
            continue;
        struct stack_sight stack = {0};
        for (size_t i = 0; i < sample->depth; i++) {
            assert(visit.stack[i] < sights.count);
            const struct stack_sight *frame = &sights.items[visit.stack[i]];
            stack.calls += frame->calls;
            stack.known += frame->known;
            stack.has_ml |= frame->has_ml;
            stack.is_incomplete |= frame->is_incomplete;
            stack.has_top_level |= frame->has_top_level;
        }
        uint32_t command = intern_add(&commands, 0, sample->command);
        ARRAY_REACH(by_command, command);
        by_command.items[command].has_ml |= stack.has_ml;
        figures->has_stacks |= stack.calls > 1;
        has_inlined |= sample->depth > 1;
        if (stack.is_incomplete || (stack.known < 2 && !stack.has_top_level))
            figures->short_weight += sample->amount.weight;
        else if (!stack.has_ml)
            by_command.items[command].without_ml += sample->amount.weight;
        if (visit_location(&visit, 0)->is_mixed)
            figures->mixed_weight += sample->amount.weight;
    }
    ARRAY_EACH (command, by_command)
        figures->short_weight += command->has_ml ? command->without_ml : 0;
    /* A whole program may be inlined into its top level.  */
    figures->has_stacks |= has_inlined && !figures->short_weight;
    ARRAY_FREE(sights);
    ARRAY_FREE(by_command);
    intern_free(&commands);
}

void figures_advise_on_stacks(const struct figures *figures, struct buf *out)
{
    double percent = figures_percent(figures, figures->short_weight);
    if (!figures->has_stacks)
        buf_add_string(out,
                       "No call stacks, so only self time: record them with mlrecord PROGRAM.");
    else if (percent >= MANY_SHORT_PERCENT)
        buf_printf(out,
                   "%.0f%% of the stacks stop short, so callers are missed: record with mlrecord.",
                   percent);
}

void figures_advise_on_blocks(const struct figures *figures, struct buf *out)
{
    if (figures->mixed_weight)
        buf_printf(
            out,
            "%.1f%% of the samples are in blocks that mix functions, and count for one of them; "
            "mlton-map --statements and a profile with addresses tell them apart.",
            figures_percent(figures, figures->mixed_weight));
}

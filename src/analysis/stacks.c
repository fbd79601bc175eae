/* How far the stacks and names of my programs can be trusted.  */
#include "analysis/figures.h"

#include "languages/language.h"

/* What a frame shows, or a whole stack.  */
struct stack_sight {
    size_t calls; /* frames that are not inlined */
    size_t known; /* those of them that are the process's own, and have a symbol */
    bool has_ml, has_runtime, is_incomplete, has_top_level;
};

struct command_sight {
    bool has_ml;
    uint64_t without_ml; /* the weight of its other stacks that look whole */
};

static struct stack_sight sight_of(const struct profile *profile, const struct location *location)
{
    const struct function *function = profile_function(profile, location->function);
    bool is_call = !location_is_inlined(location);
    bool is_known = function->kind != CATEGORY_KERNEL && function->kind != CATEGORY_UNKNOWN;
    return (struct stack_sight){.calls = is_call,
                                .known = is_call && is_known,
                                .has_ml = function_is_ml(function),
                                .has_runtime = category_is_collector(function->kind) ||
                                               function->kind == CATEGORY_RUNTIME ||
                                               languages_have_label(function->name),
                                .is_incomplete = span_is(function->name, INCOMPLETE_FRAME),
                                .has_top_level = languages_have_top_level(function->name)};
}

static struct stack_sight sight_of_stack(const struct stack_sight *frames,
                                         const struct visit *visit)
{
    struct stack_sight stack = {0};
    for (size_t i = 0; i < visit->sample->depth; i++) {
        const struct stack_sight *frame = &frames[visit->stack[i]];
        stack.calls += frame->calls;
        stack.known += frame->known;
        stack.has_ml |= frame->has_ml;
        stack.has_runtime |= frame->has_runtime;
        stack.is_incomplete |= frame->is_incomplete;
        stack.has_top_level |= frame->has_top_level;
    }
    return stack;
}

void figures_judge_stacks(struct figures *figures)
{
    const struct profile *profile = figures->profiles[CURRENT];
    struct stack_quality *quality = &figures->stacks;
    ARRAY(struct stack_sight) sights = {0};
    ARRAY_EACH (location, profile->locations)
        *ARRAY_PUSH(sights) = sight_of(profile, location);
    /* A stack with no ML frame is short only in a command that has ML code.  */
    struct intern commands = {0};
    ARRAY(struct command_sight) by_command = {0};
    bool has_inlined = false;
    EACH_SAMPLE (visit, figures) {
        uint64_t weight = visit.sample->amount.weight;
        if (visit.series != 0 || visit.is_other_program ||
            visit.category->kind == CATEGORY_NOT_SAMPLED)
            continue;
        struct stack_sight stack = sight_of_stack(sights.items, &visit);
        uint32_t command = intern_add(&commands, 0, visit.sample->command);
        ARRAY_REACH(by_command, command);
        by_command.items[command].has_ml |= stack.has_ml;
        figures->has_stacks |= stack.calls > 1;
        has_inlined |= visit.sample->depth > 1;
        quality->has_ml |= stack.has_ml || stack.has_runtime;
        quality->weight += weight;
        quality->marked_weight += stack.is_incomplete ? weight : 0;
        if (stack.is_incomplete || (stack.known < 2 && !stack.has_top_level))
            quality->short_weight += weight;
        else if (!stack.has_ml)
            by_command.items[command].without_ml += weight;
        if (stack.is_incomplete && profile->run.cut_depth &&
            visit.sample->depth >= profile->run.cut_depth)
            quality->cut_weight += weight;
        if (visit_location(&visit, 0)->is_mixed)
            quality->mixed_weight += weight;
    }
    ARRAY_EACH (command, by_command)
        quality->short_weight += command->has_ml ? command->without_ml : 0;
    /* A whole program may be inlined into its top level.  */
    figures->has_stacks |= has_inlined && !quality->short_weight;
    ARRAY_FREE(sights);
    ARRAY_FREE(by_command);
    intern_free(&commands);
}

#include "profile/transform.h"

/* For a place in a stack, the last before it of the same function, and the last up to it that
   is no helper.  */
struct earlier {
    size_t same_function, program;
};

struct rewriter {
    struct profile *profile;
    const struct selection *selection;
    enum side side;
    struct functions *functions;
    void (*edit)(struct rewriter *, const struct sample *, const uint32_t *locations);
    ARRAY(uint32_t) stack; /* the new one; a sample with none is dropped */

    /* For folding: each function's last place in the stack.  Places are numbered from 1.  */
    ARRAY(size_t) places;
    ARRAY(struct earlier) earlier;
};

static void add_edited(void *context, const struct sample *old, const uint32_t *locations)
{
    struct rewriter *rewriter = context;
    rewriter->stack.count = 0;
    rewriter->edit(rewriter, old, locations);
    struct sample sample = *old;
    sample.depth = (uint32_t)rewriter->stack.count;
    if (sample.depth)
        profile_add_sample(rewriter->profile, &sample, rewriter->stack.items);
}

static void rewriter_free(struct rewriter *rewriter)
{
    ARRAY_FREE(rewriter->stack);
    ARRAY_FREE(rewriter->places);
    ARRAY_FREE(rewriter->earlier);
}

static void rewrite(struct rewriter *rewriter)
{
    profile_rebuild(rewriter->profile, add_edited, rewriter);
    rewriter_free(rewriter);
}

static void expand(struct rewriter *rewriter, const struct sample *sample,
                   const uint32_t *locations)
{
    for (size_t i = 0; i < sample->depth; i++)
        for (uint32_t id = locations[i]; id != NO_ID;
             id = rewriter->profile->locations.items[id].inlined_into)
            *ARRAY_PUSH(rewriter->stack) = id;
}

void profile_expand(struct profile *profile)
{
    bool has_inlining = false;
    ARRAY_EACH (location, profile->locations)
        has_inlining |= location->inlined_into != NO_ID;
    if (has_inlining)
        rewrite(&(struct rewriter){.profile = profile, .edit = expand});
    ARRAY_EACH (location, profile->locations) {
        location->was_inlined |= location->inlined_into != NO_ID;
        location->inlined_into = NO_ID;
    }
}

static uint32_t function_at(const struct rewriter *rewriter, uint32_t location)
{
    return rewriter->profile->locations.items[location].function;
}

static bool is_chosen(const struct rewriter *rewriter, uint32_t location)
{
    return is_selected(rewriter->selection, rewriter->side, function_at(rewriter, location));
}

static void focus(struct rewriter *rewriter, const struct sample *sample, const uint32_t *locations)
{
    bool holds_one = false;
    for (size_t i = 0; i < sample->depth && !holds_one; i++)
        holds_one = is_chosen(rewriter, locations[i]);
    for (size_t i = 0; i < sample->depth && holds_one; i++)
        *ARRAY_PUSH(rewriter->stack) = locations[i];
}

void profile_focus(struct profile *profile, const struct selection *selection, enum side side)
{
    rewrite(&(struct rewriter){profile, selection, .side = side, .edit = focus});
    profile_share_out(profile);
}

static void hide(struct rewriter *rewriter, const struct sample *sample, const uint32_t *locations)
{
    for (size_t i = 0; i < sample->depth; i++)
        if (!is_chosen(rewriter, locations[i]))
            *ARRAY_PUSH(rewriter->stack) = locations[i];
    if (!rewriter->stack.count)
        *ARRAY_PUSH(rewriter->stack) =
            profile_stand_in(rewriter->profile, rewriter->functions, "[hidden]", CATEGORY_UNKNOWN);
}

void profile_hide(struct profile *profile, struct functions *functions,
                  const struct selection *selection, enum side side)
{
    rewrite(&(struct rewriter){profile, selection, side, .functions = functions, .edit = hide});
}

static size_t depth_without_callers(const struct profile *profile, const struct sample *sample,
                                    const uint32_t *locations)
{
    size_t depth = 1;
    while (depth < sample->depth &&
           location_is_inlined(&profile->locations.items[locations[depth - 1]]))
        depth++;
    return depth;
}

bool profile_has_callers(const struct profile *profile)
{
    ARRAY_EACH (sample, profile->samples)
        if (depth_without_callers(profile, sample, profile_stack(profile, sample)) < sample->depth)
            return true;
    /* A whole program may be inlined into its top level.  */
    return profile->run.is_by_mlrecord;
}

static void drop_callers(struct rewriter *rewriter, const struct sample *sample,
                         const uint32_t *locations)
{
    size_t depth = depth_without_callers(rewriter->profile, sample, locations);
    for (size_t i = 0; i < depth; i++)
        *ARRAY_PUSH(rewriter->stack) = locations[i];
}

void profile_drop_callers(struct profile *profile)
{
    rewrite(&(struct rewriter){profile, .edit = drop_callers});
}

/* While it is folded, the stack runs from the outermost frame.  */
static void unwind_to(struct rewriter *rewriter, size_t depth)
{
    for (; rewriter->earlier.count > depth; rewriter->earlier.count--) {
        uint32_t function =
            function_at(rewriter, rewriter->stack.items[rewriter->earlier.count - 1]);
        rewriter->places.items[function] = ARRAY_LAST(rewriter->earlier).same_function;
    }
}

static void fold_frame(struct rewriter *rewriter, uint32_t location)
{
    uint32_t function = function_at(rewriter, location);
    const struct function *called = profile_function(rewriter->profile, function);
    bool is_program = !function_is_helper(called);
    size_t *place = &rewriter->places.items[function];
    /* One List.iter within another is no recursion, and the function between them must stay.  Nor
       need two frames without a symbol be one function.  */
    if (*place && !span_is(called->name, UNKNOWN_FRAME) &&
        (is_program || ARRAY_LAST(rewriter->earlier).program < *place))
        unwind_to(rewriter, *place - 1);
    size_t depth = rewriter->stack.count = rewriter->earlier.count;
    size_t program = is_program ? depth + 1 : depth ? ARRAY_LAST(rewriter->earlier).program : 0;
    *ARRAY_PUSH(rewriter->earlier) = (struct earlier){*place, program};
    *ARRAY_PUSH(rewriter->stack) = location;
    *place = depth + 1;
}

static void fold(struct rewriter *rewriter, const struct sample *sample, const uint32_t *locations)
{
    for (size_t i = sample->depth; i-- > 0;)
        fold_frame(rewriter, locations[i]);
    unwind_to(rewriter, 0);
    stack_reverse(rewriter->stack.items, rewriter->stack.count);
}

void profile_fold_recursion(struct profile *profile)
{
    struct rewriter rewriter = {.profile = profile, .edit = fold};
    ARRAY_REACH(rewriter.places, profile->functions->list.count);
    rewrite(&rewriter);
}

struct profile profile_folded(const struct profile *profile)
{
    struct profile copy = {.functions = profile->functions};
    struct rewriter rewriter = {.profile = &copy, .edit = fold};
    ARRAY_EACH (event, profile->events)
        profile_event(&copy, event->name, event->unit);
    ARRAY_EACH (location, profile->locations)
        *ARRAY_PUSH(copy.locations) = *location;
    ARRAY_EACH (source, profile->sources)
        *ARRAY_PUSH(copy.sources) = *source;
    ARRAY_REACH(rewriter.places, profile->functions->list.count);
    ARRAY_EACH (sample, profile->samples)
        add_edited(&rewriter, sample, profile_stack(profile, sample));
    rewriter_free(&rewriter);
    return copy;
}

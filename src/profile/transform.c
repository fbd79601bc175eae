#include "profile/transform.h"

#include <libiberty.h>

struct rewriter {
    struct profile *profile;
    const struct selection *selection;
    enum side side;
    struct functions *functions;
    void (*edit)(struct rewriter *, const struct sample *, const uint32_t *locations);
    ARRAY(uint32_t) stack; /* the new one; a sample with none is dropped */
    struct stack_folder *folder;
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

static void rewrite(struct rewriter *rewriter)
{
    profile_rebuild(rewriter->profile, add_edited, rewriter);
    ARRAY_FREE(rewriter->stack);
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

/* For a place in a stack, the last before it of the same function, and the last up to it that
   is no helper.  */
struct earlier {
    size_t same_function, program;
};

struct stack_folder {
    const struct profile *profile;
    ARRAY(uint32_t) stack; /* while it is folded, it runs from the outermost frame */
    ARRAY(size_t) places;  /* each function's last place in the stack, from 1 */
    ARRAY(struct earlier) earlier;
};

static void unwind_to(struct stack_folder *folder, size_t depth)
{
    for (; folder->earlier.count > depth; folder->earlier.count--) {
        uint32_t location = folder->stack.items[folder->earlier.count - 1];
        folder->places.items[folder->profile->locations.items[location].function] =
            ARRAY_LAST(folder->earlier).same_function;
    }
}

static void fold_frame(struct stack_folder *folder, uint32_t location)
{
    uint32_t function = folder->profile->locations.items[location].function;
    const struct function *called = profile_function(folder->profile, function);
    bool is_program = !function_is_helper(called);
    size_t *place = &folder->places.items[function];
    /* One List.iter within another is no recursion, and the function between them must stay.  Nor
       need two frames without a symbol be one function.  */
    if (*place && !span_is(called->name, UNKNOWN_FRAME) &&
        (is_program || ARRAY_LAST(folder->earlier).program < *place))
        unwind_to(folder, *place - 1);
    size_t depth = folder->stack.count = folder->earlier.count;
    size_t program = is_program ? depth + 1 : depth ? ARRAY_LAST(folder->earlier).program : 0;
    *ARRAY_PUSH(folder->earlier) = (struct earlier){*place, program};
    *ARRAY_PUSH(folder->stack) = location;
    *place = depth + 1;
}

struct stack_folder *folder_new(const struct profile *profile)
{
    struct stack_folder *folder = xcalloc(1, sizeof *folder);
    folder->profile = profile;
    ARRAY_REACH(folder->places, profile->functions->list.count);
    return folder;
}

const uint32_t *folder_fold(struct stack_folder *folder, const uint32_t *locations, size_t *depth)
{
    folder->stack.count = 0;
    for (size_t i = *depth; i-- > 0;)
        fold_frame(folder, locations[i]);
    unwind_to(folder, 0);
    stack_reverse(folder->stack.items, *depth = folder->stack.count);
    return folder->stack.items;
}

void folder_free(struct stack_folder *folder)
{
    if (!folder)
        return;
    ARRAY_FREE(folder->stack);
    ARRAY_FREE(folder->places);
    ARRAY_FREE(folder->earlier);
    free(folder);
}

static void fold(struct rewriter *rewriter, const struct sample *sample, const uint32_t *locations)
{
    size_t depth = sample->depth;
    const uint32_t *folded = folder_fold(rewriter->folder, locations, &depth);
    for (size_t i = 0; i < depth; i++)
        *ARRAY_PUSH(rewriter->stack) = folded[i];
}

void profile_fold_recursion(struct profile *profile)
{
    struct rewriter rewriter = {.profile = profile, .edit = fold, .folder = folder_new(profile)};
    rewrite(&rewriter);
    folder_free(rewriter.folder);
}

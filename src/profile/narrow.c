#include "profile/narrow.h"

#include "profile/pattern.h"

struct narrowing {
    struct profile *profile;
    struct intern commands;
    ARRAY(bool) is_kept; /* beside COMMANDS, or the profile's threads */
    uint64_t first_slice, end_slice;
};

static bool pick_commands(struct matcher *matcher, void *context)
{
    struct narrowing *narrowing = context;
    bool has_match = false;
    for (uint32_t id = 0; id < intern_count(&narrowing->commands); id++)
        if (matcher_accepts(matcher, intern_text(&narrowing->commands, id)))
            has_match = narrowing->is_kept.items[id] = true;
    return has_match;
}

static bool pick_threads(struct matcher *matcher, void *context)
{
    struct narrowing *narrowing = context;
    uint32_t number;
    bool has_match = false, is_number = span_to_u32(matcher_exact_name(matcher), &number);
    for (size_t i = 0; i < narrowing->profile->threads.count; i++) {
        const struct run_thread *thread = &narrowing->profile->threads.items[i];
        if ((is_number && thread->number == number) || matcher_accepts(matcher, thread->name))
            has_match = narrowing->is_kept.items[i] = true;
    }
    return has_match;
}

static void add_of_command(void *context, const struct sample *sample, const uint32_t *locations)
{
    struct narrowing *narrowing = context;
    if (narrowing->is_kept.items[intern_find(&narrowing->commands, 0, sample->command)])
        profile_add_sample(narrowing->profile, sample, locations);
}

static void add_of_thread(void *context, const struct sample *sample, const uint32_t *locations)
{
    struct narrowing *narrowing = context;
    const struct run_thread *thread = profile_find_thread(narrowing->profile, sample->thread);
    if (thread && narrowing->is_kept.items[thread - narrowing->profile->threads.items])
        profile_add_sample(narrowing->profile, sample, locations);
}

static void add_of_stretch(void *context, const struct sample *old, const uint32_t *locations)
{
    struct narrowing *narrowing = context;
    struct sample sample = *old;
    sample.amount = (struct amount){0};
    sample.slices = NULL;
    for (uint32_t i = 0; old->slices && i < old->slices->count; i++) {
        const struct slice_cost *cost = &old->slices->items[i];
        uint64_t length = old->slices->length;
        if (cost->slice < narrowing->first_slice || cost->slice >= narrowing->end_slice)
            continue;
        slices_add(&sample.slices, &length, cost->slice * length, cost->count, cost->weight);
        amount_add(&sample.amount, &(struct amount){cost->count, cost->weight, 0});
    }
    if (sample.slices)
        profile_add_sample(narrowing->profile, &sample, locations);
    free(sample.slices);
}

bool profile_keep_commands(struct profile *profile, const char *const *patterns, size_t count)
{
    struct narrowing narrowing = {.profile = profile};
    ARRAY_EACH (sample, profile->samples)
        intern_add(&narrowing.commands, 0, sample->command);
    ARRAY_REACH(narrowing.is_kept, intern_count(&narrowing.commands));
    bool is_valid = true;
    for (size_t i = 0; is_valid && i < count; i++)
        is_valid = pattern_pick("--command", patterns[i], "command", pick_commands, &narrowing);
    profile_rebuild(profile, add_of_command, &narrowing);
    profile_share_out(profile);
    intern_free(&narrowing.commands);
    ARRAY_FREE(narrowing.is_kept);
    return is_valid;
}

bool profile_keep_threads(struct profile *profile, const char *const *patterns, size_t count)
{
    struct narrowing narrowing = {.profile = profile};
    ARRAY_REACH(narrowing.is_kept, profile->threads.count);
    bool is_valid = true;
    for (size_t i = 0; is_valid && i < count; i++)
        is_valid = pattern_pick("--thread", patterns[i], "thread", pick_threads, &narrowing);
    profile_rebuild(profile, add_of_thread, &narrowing);
    profile_share_out(profile);
    ARRAY_FREE(narrowing.is_kept);
    return is_valid;
}

static uint64_t nearest_edge(uint64_t time, uint64_t length)
{
    return time / length + (time % length > length / 2);
}

struct stretch profile_keep_time(struct profile *profile, struct stretch wanted)
{
    uint64_t length = profile->slice_length;
    struct narrowing narrowing = {.profile = profile,
                                  .first_slice = nearest_edge(wanted.from, length),
                                  .end_slice = nearest_edge(wanted.to, length)};
    if (narrowing.first_slice == narrowing.end_slice) {
        narrowing.first_slice = (wanted.from / 2 + wanted.to / 2) / length;
        narrowing.end_slice = narrowing.first_slice + 1;
    }
    profile_rebuild(profile, add_of_stretch, &narrowing);
    profile_share_out(profile);
    bool is_open = narrowing.end_slice > MOST_SLICES;
    return (struct stretch){narrowing.first_slice * length,
                            is_open ? wanted.to : narrowing.end_slice * length};
}

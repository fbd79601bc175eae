/* Makes seeded profiles with threads, times and deep stacks, and holds the model, its transforms
   and a pprof file to a plain list of what was put in.  Prints how many it has checked.  */
#include "pprof/pprof.h"
#include "profile/narrow.h"
#include "profile/transform.h"

#include <stdio.h>

enum { RUNS = 40, TICKS = 600, THREADS = 3, FIRST_THREAD = 70, DEEPEST = 5 * STEM_DEPTH };

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

static const char *const commands[THREADS] = {"shop", "shop", "shopper"};
static const char *const thread_names[THREADS] = {"main", "worker-1", "worker-2"};
static const char *const symbols[] = {"even", "odd", "leaf", NOT_SAMPLED_FRAME};

struct tick {
    uint64_t time, weight;
    uint32_t thread, depth; /* a depth of 0 is time that was not sampled */
};

struct held_profile {
    struct resolver resolver;
    struct functions functions;
    struct profile profile;
};

static uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33);
}

/* Among SYMBOLS, for frame AT from the innermost.  */
static uint32_t symbol_at(uint32_t depth, uint32_t at)
{
    return at ? (depth - at) % 2 : 2;
}

static void start(struct held_profile *held)
{
    *held = (struct held_profile){.resolver.maps.no_auto_map = true,
                                  .profile.detail = KEEP_CALLERS | KEEP_LINES | KEEP_TIMES};
    CHECK(functions_init(&held->functions, &held->resolver, BY_FUNCTION, false));
}

static void finish(struct held_profile *held)
{
    profile_free(&held->profile);
    functions_free(&held->functions);
    resolver_free(&held->resolver);
}

static void add_tick(struct profile *profile, const struct tick *tick, uint64_t *length)
{
    uint32_t stack[DEEPEST] = {3};
    for (uint32_t at = 0; at < tick->depth; at++)
        stack[at] = symbol_at(tick->depth, at);
    struct sample sample = {.thread = FIRST_THREAD + tick->thread,
                            .command = span_of(commands[tick->thread]),
                            .depth = tick->depth ? tick->depth : 1,
                            .amount = {tick->depth > 0, tick->weight, 0}};
    slices_add(&sample.slices, length, tick->time, sample.amount.count, tick->weight);
    CHECK(profile_add_sample(profile, &sample, stack));
    free(sample.slices);
}

static void write_ticks(const struct tick *ticks, struct writer *out)
{
    struct held_profile held;
    start(&held);
    struct profile *profile = &held.profile;
    profile_event(profile, SPAN("cpu-clock"), "samples");
    profile->events.items->has_periods = true;
    for (uint32_t id = 0; id < COUNT_OF(symbols); id++)
        CHECK(profile_location(profile, &(struct symbol){span_of(symbols[id]), NO_TEXT, FORM_RAW},
                               NULL) == id);
    uint64_t length = 0;
    for (size_t i = 0; i < TICKS; i++)
        add_tick(profile, &ticks[i], &length);
    for (uint32_t i = 0; i < THREADS; i++)
        *profile_thread(profile, FIRST_THREAD + i) =
            (struct run_thread){FIRST_THREAD + i, 7, span_of(thread_names[i]), i, 100 + i};
    profile->run = (struct run_facts){11, 15, 12, SPAN("timer"), 13, 14, 0, 16, true, true, {0}};
    profile_note(profile, SPAN("a note"));
    profile_name(profile, &held.functions);
    profile_expand(profile);
    pprof_write(profile, 0, out);
    finish(&held);
}

static struct profile *reopen(struct held_profile *held, const struct writer *file)
{
    uint32_t event;
    start(held);
    CHECK(pprof_read(buf_span(&file->buf), "file", &held->profile, &held->functions, &event));
    return &held->profile;
}

static void check_facts(const struct profile *profile)
{
    const struct run_facts *run = &profile->run;
    CHECK(run->elapsed == 11 && run->peak_memory == 12 && span_is(run->clock, "timer"));
    CHECK(run->recorder_time == 15 && run->load == 16);
    CHECK(run->period == 13 && run->cut_depth == 14 && run->is_by_mlrecord && run->has_joined);
    CHECK(run->notes.count == 1 && span_is(*run->notes.items, "a note"));
    const struct run_thread *thread = profile_find_thread(profile, FIRST_THREAD + 1);
    CHECK(thread && span_is(thread->name, "worker-1") && thread->process == 7);
    CHECK(thread->start == 1 && thread->end == 101);
}

static void check_stacks(const struct profile *profile)
{
    ARRAY_EACH (sample, profile->samples) {
        const uint32_t *locations = profile_stack(profile, sample);
        CHECK(sample->top == *locations && sample->slices->length == profile->slice_length);
        for (uint32_t at = 0; at < sample->depth; at++)
            CHECK(span_is(profile->locations.items[locations[at]].symbol,
                          sample->amount.count ? symbols[symbol_at(sample->depth, at)]
                                               : NOT_SAMPLED_FRAME));
    }
}

/* THREADS has a bit for each that is kept.  */
static void check_total(const struct profile *profile, const struct tick *ticks, unsigned threads,
                        struct stretch stretch)
{
    struct amount sum = {0};
    for (const struct tick *tick = ticks; tick < ticks + TICKS; tick++)
        if (threads >> tick->thread & 1 && tick->time >= stretch.from && tick->time < stretch.to)
            amount_add(&sum, &(struct amount){tick->depth > 0, tick->weight, 0});
    CHECK(profile->events.items->total.count == sum.count);
    CHECK(profile->events.items->total.weight == sum.weight);
}

static void check_run(uint64_t *state)
{
    const struct stretch whole = {0, UINT64_MAX};
    struct tick ticks[TICKS];
    uint64_t step = UINT64_C(1000) << next_random(state) % 26;
    for (size_t i = 0; i < TICKS; i++) {
        /* Times come a little out of order, and depths lie round the ends of stems.  */
        ticks[i].time = (i + next_random(state) % 9) * step;
        ticks[i].weight = 1 + next_random(state) % 99;
        ticks[i].thread = next_random(state) % THREADS;
        ticks[i].depth = next_random(state) % 5 * STEM_DEPTH;
        ticks[i].depth += next_random(state) % 3;
    }
    struct writer file = {0};
    write_ticks(ticks, &file);

    struct held_profile held;
    struct profile *profile = reopen(&held, &file);
    check_facts(profile);
    check_stacks(profile);
    check_total(profile, ticks, 7, whole);
    CHECK(profile->slice_length == SHORTEST_SLICE || profile->slice_length < 3 * step);
    CHECK(profile_keep_commands(profile, (const char *[]){"shop"}, 1));
    check_total(profile, ticks, 3, whole);
    CHECK(profile_keep_threads(profile, (const char *[]){"^work"}, 1));
    check_total(profile, ticks, 2, whole);
    finish(&held);

    profile = reopen(&held, &file);
    CHECK(profile_keep_threads(profile, (const char *[]){"70", "worker-2"}, 2));
    profile_fold_recursion(profile);
    struct stretch wanted = {next_random(state) % TICKS * step, UINT64_MAX};
    if (next_random(state) % 4)
        wanted.to = wanted.from + next_random(state) % TICKS * step;
    struct stretch kept = profile_keep_time(profile, wanted);
    CHECK(kept.from <= wanted.from + profile->slice_length);
    CHECK(wanted.from <= kept.from + profile->slice_length && kept.from < kept.to);
    check_total(profile, ticks, 5, kept);
    finish(&held);
    buf_free(&file.buf);
}

int main(void)
{
    uint64_t state = 1;
    for (int i = 0; i < RUNS; i++)
        check_run(&state);
    printf("%d\n", RUNS);
    return 0;
}

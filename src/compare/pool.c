#include "compare/pool.h"

#include "pprof/pprof.h"

#include <math.h>

struct run_pool {
    struct opened_profile whole;
    uint32_t run_count;
    struct intern location_keys, thread_keys;
    ARRAY(uint32_t) thread_numbers; /* beside THREAD_KEYS */
    ARRAY(uint32_t) stack;

    /* The run that is being added, and the pool's numbers for its locations and threads.  */
    const struct profile *run;
    ARRAY(uint32_t) locations, threads;
};

bool opened_profile_read(struct opened_profile *opened, struct span bytes, const char *name)
{
    uint32_t event;
    *opened = (struct opened_profile){.profile.detail = KEEP_CALLERS | KEEP_LINES | KEEP_TIMES};
    return functions_init(&opened->functions, &opened->resolver, BY_FUNCTION, true) &&
           pprof_read(bytes, name, &opened->profile, &opened->functions, &event);
}

void opened_profile_close(struct opened_profile *opened)
{
    profile_free(&opened->profile);
    functions_free(&opened->functions);
    resolver_free(&opened->resolver);
}

static uint32_t pool_source(struct run_pool *pool, uint32_t id)
{
    return id == NO_ID ? NO_ID
                       : profile_source(&pool->whole.profile, &pool->run->sources.items[id]);
}

static uint32_t pool_image(struct run_pool *pool, const struct image *image)
{
    struct profile *whole = &pool->whole.profile;
    size_t known = whole->images.count;
    uint32_t id = profile_image(whole, image->path);
    struct span *build_id = &whole->images.items[id].build_id;
    /* The command may build the program anew in each run.  */
    *build_id = id == known || span_equal(*build_id, image->build_id)
                    ? profile_text(whole, image->build_id)
                    : NO_TEXT;
    return id;
}

static uint32_t pool_function(struct run_pool *pool, const struct location *location)
{
    const struct function *given = profile_function(pool->run, location->function);
    struct name name = function_name(given);
    name.opaque = given->is_opaque;
    uint32_t id = functions_restore(&pool->whole.functions, profile_symbol(pool->run, location),
                                    &name, profile_text(&pool->whole.profile, given->category));
    struct function *function = &pool->whole.functions.list.items[id];
    if (function->source == NO_ID) {
        function->source = pool_source(pool, given->source);
        function->line = given->line;
    }
    if (!function->traits.sibling_count)
        function->traits = given->traits;
    return id;
}

/* mlrecord's stacks are expanded, so no location refers to another.  */
static uint32_t pool_location(struct run_pool *pool, const struct location *given)
{
    struct profile *whole = &pool->whole.profile;
    struct location location = *given;
    location.symbol = profile_text(whole, given->symbol);
    location.image = pool_image(pool, &pool->run->images.items[given->image]);
    location.function = pool_function(pool, given);
    location.source = pool_source(pool, given->source);
    const uint32_t key[] = {location.function,  location.source,      location.line,
                            location.precision, location.was_inlined, location.is_mixed};
    uint32_t id = intern_add(&pool->location_keys, location.image, BYTES_OF(key));
    if (id == whole->locations.count)
        *ARRAY_PUSH(whole->locations) = location;
    return id;
}

/* The second thread of a name is the same thread in each run, whatever its number there.  */
static void pool_threads(struct run_pool *pool)
{
    struct profile *whole = &pool->whole.profile;
    struct intern names = {0};
    ARRAY(uint32_t) seen = {0}; /* beside NAMES */
    pool->threads.count = 0;
    ARRAY_EACH (thread, pool->run->threads) {
        uint32_t name = intern_add(&names, 0, thread->name);
        ARRAY_REACH(seen, name);
        uint32_t id = intern_add(&pool->thread_keys, seen.items[name]++, thread->name);
        if (id == pool->thread_numbers.count) {
            struct run_thread copy = *thread;
            while (profile_find_thread(whole, copy.number))
                copy.number++;
            copy.name = profile_text(whole, thread->name);
            *profile_thread(whole, copy.number) = copy;
            *ARRAY_PUSH(pool->thread_numbers) = copy.number;
        }
        *ARRAY_PUSH(pool->threads) = pool->thread_numbers.items[id];
    }
    intern_free(&names);
    ARRAY_FREE(seen);
}

static void pool_sample(struct run_pool *pool, const struct sample *given, uint32_t run)
{
    const uint32_t *locations = profile_stack(pool->run, given);
    pool->stack.count = 0;
    for (size_t i = 0; i < given->depth; i++)
        *ARRAY_PUSH(pool->stack) = pool->locations.items[locations[i]];
    struct sample sample = *given;
    const struct run_thread *thread = profile_find_thread(pool->run, given->thread);
    sample.thread = thread ? pool->threads.items[thread - pool->run->threads.items] : 0;
    sample.run = run;
    sample.amount.weight /= pool->run_count;
    for (uint32_t i = 0; sample.slices && i < sample.slices->count; i++)
        sample.slices->items[i].weight /= pool->run_count;
    profile_add_sample(&pool->whole.profile, &sample, pool->stack.items);
}

static void pool_facts(struct run_pool *pool)
{
    struct profile *whole = &pool->whole.profile;
    const struct run_facts *facts = &pool->run->run;
    ARRAY_EACH (event, pool->run->events) {
        uint32_t id = profile_event(whole, event->name, "samples");
        whole->events.items[id].has_periods = true;
        whole->events.items[id].period_unit = "nanoseconds";
    }
    whole->run.count = pool->run_count;
    whole->run.is_by_mlrecord = true;
    whole->run.clock = profile_text(whole, facts->clock);
    whole->run.load = facts->load > whole->run.load ? facts->load : whole->run.load;
    whole->run.period = facts->period;
    whole->run.cut_depth = facts->cut_depth ? facts->cut_depth : whole->run.cut_depth;
    /* A note's figures differ from run to run.  */
    if (!whole->run.notes.count)
        ARRAY_EACH (note, facts->notes)
            profile_note(whole, *note);
}

static void add_run(struct run_pool *pool, const struct profile *profile, uint32_t run)
{
    pool->run = profile;
    pool_facts(pool);
    pool_threads(pool);
    pool->locations.count = 0;
    ARRAY_EACH (location, profile->locations) {
        uint32_t id = pool_location(pool, location);
        *ARRAY_PUSH(pool->locations) = id;
    }
    ARRAY_EACH (sample, profile->samples)
        pool_sample(pool, sample, run);
}

/* A thread stands still while its stack is walked, which would count against a command with deeper
   stacks.  Threads that run side by side share that delay.  */
static double elapsed_alone(const struct profile *profile)
{
    double elapsed = (double)profile->run.elapsed, held = (double)profile->run.recorder_time;
    double cpu = (double)profile->events.items->total.weight;
    double threads = fmax(1, (cpu + held) / fmax(elapsed, 1));
    /* Some of the recorder's work is done while a lone thread runs.  */
    return fmax(elapsed - held / threads, cpu <= elapsed ? cpu : 0);
}

static void add_values(struct contender *contender, const struct profile *profile)
{
    struct amount total = profile->events.items->total;
    *ARRAY_PUSH(contender->values[CPU_TIME]) = (double)total.weight;
    *ARRAY_PUSH(contender->values[ELAPSED_TIME]) = elapsed_alone(profile);
    *ARRAY_PUSH(contender->values[PEAK_MEMORY]) = (double)profile->run.peak_memory;
    contender->sample_count += total.count;
}

static uint64_t median_value(const struct contender *contender, enum quantity quantity)
{
    return (uint64_t)median_of((struct measurements){contender->values[quantity].items,
                                                     contender->values[quantity].count});
}

bool pool_runs(struct contender *contender)
{
    struct run_pool pool = {.whole.profile.detail = KEEP_CALLERS | KEEP_LINES | KEEP_TIMES,
                            .run_count = (uint32_t)contender->recordings.count};
    struct profile *whole = &pool.whole.profile;
    whole->functions = &pool.whole.functions;
    bool done = functions_init(&pool.whole.functions, &pool.whole.resolver, BY_FUNCTION, true);
    for (uint32_t run = 0; run < pool.run_count && done; run++) {
        struct opened_profile one;
        done = opened_profile_read(&one, buf_span(&contender->recordings.items[run]),
                                   contender->command);
        if (done) {
            add_values(contender, &one.profile);
            add_run(&pool, &one.profile, run);
        }
        opened_profile_close(&one);
    }
    if (done) {
        struct writer writer = {.fd = WRITER_HOLDS_ALL, .name = contender->command};
        whole->run.elapsed = median_value(contender, ELAPSED_TIME);
        whole->run.peak_memory = median_value(contender, PEAK_MEMORY);
        pprof_write(whole, 0, &writer);
        contender->pooled = writer.buf;
    }
    opened_profile_close(&pool.whole);
    intern_free(&pool.location_keys);
    intern_free(&pool.thread_keys);
    ARRAY_FREE(pool.thread_numbers);
    ARRAY_FREE(pool.stack);
    ARRAY_FREE(pool.locations);
    ARRAY_FREE(pool.threads);
    return done;
}

/* A pprof file.  What is accepted must be shown, and written as a file that holds the same.  */
#include "base/hash.h"
#include "pprof/pprof.h"
#include "profile/narrow.h"
#include "profile/transform.h"
#include "support.h"

#include <assert.h>

/* Sums of weights, which do not depend on how the samples are split or ordered.  */
struct contents {
    uint64_t weight, by_thread, by_depth, by_time;
};

static struct contents contents_of(const struct profile *profile)
{
    struct contents sums = {0};
    ARRAY_EACH (sample, profile->samples) {
        assert(!sample->thread || profile_find_thread(profile, sample->thread));
        sums.weight += sample->amount.weight;
        sums.by_thread += sample->amount.weight * sample->thread;
        sums.by_depth += sample->amount.weight * sample->depth;
        for (uint32_t i = 0; sample->slices && i < sample->slices->count; i++)
            sums.by_time += sample->slices->items[i].weight * sample->slices->items[i].slice;
    }
    return sums;
}

static void narrow_and_show(struct profile *profile, uint32_t event, size_t choice)
{
    enum { WHOLE, FIRST_THREAD, FIRST_SLICES, FOLDED, WAYS };
    if (choice % WAYS == FIRST_THREAD)
        profile_keep_threads(profile, (const char *[]){"1"}, 1);
    else if (choice % WAYS == FIRST_SLICES && profile->slice_length)
        profile_keep_time(profile, (struct stretch){0, profile->slice_length * 2});
    else if (choice % WAYS == FOLDED)
        profile_fold_recursion(profile);
    if (profile->samples.count)
        write_some_view(profile, event, choice / WAYS);
}

/* Gives zeros if it is refused.  With OUT, it adds the file as we would write it, and shows it.  */
static struct contents pass_through(struct span bytes, struct writer *out)
{
    struct resolver resolver = {.maps.no_auto_map = true};
    struct functions functions;
    struct profile profile = {.detail = KEEP_CALLERS | KEEP_LINES | KEEP_TIMES};
    uint32_t event;
    struct contents contents = {0};
    functions_init(&functions, &resolver, BY_FUNCTION, true);
    if (pprof_read(bytes, "input", &profile, &functions, &event)) {
        profile_expand(&profile);
        contents = contents_of(&profile);
        if (out) {
            pprof_write(&profile, event, out);
            narrow_and_show(&profile, event, hash_text(0, bytes));
        }
    }
    profile_free(&profile);
    functions_free(&functions);
    resolver_free(&resolver);
    return contents;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct writer copy = {0};
    struct contents first = pass_through((struct span){(const char *)data, size}, &copy);
    if (first.weight) {
        struct contents again = pass_through(buf_span(&copy.buf), NULL);
        assert(again.weight == first.weight);
        assert(again.by_thread == first.by_thread);
        assert(again.by_depth == first.by_depth);
        assert(again.by_time == first.by_time);
    }
    buf_free(&copy.buf);
    return 0;
}

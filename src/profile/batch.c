#include "profile/batch.h"

#include "profile/store.h"

static void settle_locations(struct batch *batch)
{
    intern_add_queue(&batch->profile->store->location_keys, &batch->locations);
    store_adopt_locations(batch->profile);
    size_t at = batch->first_queued;
    ARRAY_EACH (request, batch->locations.requests) {
        while (batch->frames.items[at] != NO_ID)
            at++;
        batch->frames.items[at++] = request->id;
    }
    batch->first_queued = batch->frames.count;
    intern_queue_clear(&batch->locations);
}

static void settle(struct batch *batch)
{
    struct profile *profile = batch->profile;
    settle_locations(batch);
    const struct waiting_sample *end = batch->waiting + batch->waiting_count;
    for (const struct waiting_sample *waiting = batch->waiting; waiting < end; waiting++)
        intern_enqueue(&profile->store->sample_keys, &batch->samples, waiting->timed.sample.event,
                       store_sample_key(profile, &waiting->timed.sample,
                                        batch->frames.items + waiting->first_frame));
    intern_add_queue(&profile->store->sample_keys, &batch->samples);
    uint64_t length = profile->slice_length;
    for (size_t i = 0; i < batch->waiting_count; i++) {
        const struct timed_sample *timed = &batch->waiting[i].timed;
        struct sample *sum =
            store_count(profile, batch->samples.requests.items[i].id, &timed->sample);
        if (timed->has_time && (profile->detail & KEEP_TIMES))
            slices_add(&sum->slices, &profile->slice_length, timed->time,
                       timed->sample.amount.count, timed->sample.amount.weight);
    }
    store_coarsen(profile, length);
    intern_queue_clear(&batch->samples);
    batch->waiting_count = batch->frames.count = batch->first_queued = 0;
}

void batch_begin_stack(struct batch *batch)
{
    if (batch->locations.requests.count >= MOST_WAITING || batch->waiting_count >= MOST_WAITING)
        settle(batch);
    batch->stack_start = batch->frames.count;
}

void batch_add_frame(struct batch *batch, const struct symbol *symbol, const struct spot *spot)
{
    uint32_t tag;
    struct span key = store_location_key(batch->profile, symbol, spot, &tag);
    intern_enqueue(&batch->profile->store->location_keys, &batch->locations, tag, key);
    batch_add_location(batch, NO_ID);
}

uint32_t batch_last_location(struct batch *batch)
{
    settle_locations(batch);
    return ARRAY_LAST(batch->frames);
}

bool batch_count(struct batch *batch, const struct timed_sample *sample)
{
    struct waiting_sample *waiting = &batch->waiting[batch->waiting_count++];
    waiting->timed = *sample;
    waiting->first_frame = batch->stack_start;
    waiting->timed.sample.depth = batch->profile->detail & KEEP_CALLERS
                                      ? (uint32_t)(batch->frames.count - batch->stack_start)
                                      : 1;
    return store_add_to_total(batch->profile, &sample->sample);
}

void batch_finish(struct batch *batch)
{
    if (batch->frames.count)
        settle(batch);
    intern_queue_free(&batch->locations);
    intern_queue_free(&batch->samples);
    ARRAY_FREE(batch->frames);
}

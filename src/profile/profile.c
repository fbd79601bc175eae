#include "profile/profile.h"

#include "base/diag.h"
#include "base/hash.h"

enum { FORM_BITS = 3, QUEUED_FRAMES = 32 };

/* A sample's key is this and then its sites.  The event is the key's tag.  */
struct key_head {
    uint64_t offset;
    uint32_t command, place;
    uint32_t has_offset, place_is_line;
};

struct waiting_sample {
    struct key_head head;
    struct amount amount;
    size_t innermost, depth; /* in the queue of sites */
    enum frame_order order;
    uint32_t event;
};

uint32_t profile_event(struct profile *profile, struct span name, const char *unit)
{
    if (!name.len)
        name = SPAN("samples");
    uint32_t id = intern_add(&profile->event_names, 0, name);
    if (id == profile->events.count)
        *ARRAY_PUSH(profile->events) =
            (struct event){intern_text(&profile->event_names, id), unit, {0}};
    return id;
}

void profile_list_events(const struct profile *profile, struct buf *out)
{
    ARRAY_EACH (event, profile->events)
        buf_printf(out, "%s'%.*s'", event == profile->events.items ? "" : ", ",
                   SPAN_ARG(event->name));
}

bool profile_choose_event(const struct profile *profile, const char *wanted, uint32_t *event)
{
    *event = wanted ? intern_find(&profile->event_names, 0, span_of(wanted)) : 0;
    if (*event != NO_ID)
        return true;
    struct buf names = {0};
    profile_list_events(profile, &names);
    diag_note("the report has no event '%s', only %s", wanted, buf_string(&names));
    buf_free(&names);
    return false;
}

/* 0 stands for no text.  */
static uint32_t text_number(struct profile *profile, struct span text)
{
    return text.len ? intern_add(&profile->texts, 0, text) + 1 : 0;
}

static struct span text_of(const struct profile *profile, uint32_t number)
{
    return number ? intern_text(&profile->texts, number - 1) : NO_TEXT;
}

static inline uint32_t recurring_number(struct profile *profile, struct numbered_text *last,
                                        struct span text)
{
    if (!same_text(text, last->text)) {
        last->number = text_number(profile, text);
        last->text = text_of(profile, last->number);
    }
    return last->number;
}

uint32_t profile_site_count(const struct profile *profile)
{
    return intern_count(&profile->sites);
}

struct symbol profile_symbol(const struct profile *profile, uint32_t site)
{
    uint32_t tag = intern_tag(&profile->sites, site);
    return (struct symbol){intern_text(&profile->sites, site), text_of(profile, tag >> FORM_BITS),
                           tag % (1U << FORM_BITS)};
}

void profile_begin_stack(struct profile *profile)
{
    if (profile->site_queue.requests.count >= QUEUED_FRAMES)
        profile_settle(profile);
    profile->stack_start = profile->site_queue.requests.count;
}

void profile_add_frame(struct profile *profile, const struct symbol *symbol)
{
    uint32_t image = recurring_number(profile, &profile->last_image, symbol->image);
    intern_enqueue(&profile->sites, &profile->site_queue, image << FORM_BITS | symbol->form,
                   symbol->text);
}

static void add_amount(struct amount *sum, const struct amount *amount)
{
    sum->count += amount->count;
    sum->weight += amount->weight;
    sum->percent += amount->percent;
}

bool profile_add(struct profile *profile, const struct sample *sample, enum frame_order order)
{
    size_t start = profile->stack_start, end = profile->site_queue.requests.count;
    struct waiting_sample *waiting = ARRAY_PUSH(profile->waiting);
    waiting->event = sample->event;
    waiting->innermost = order == INNERMOST_FIRST ? start : end - 1;
    waiting->depth = profile->whole_stacks ? end - start : 1;
    waiting->order = order;
    waiting->amount = sample->amount;
    struct key_head *head = &waiting->head;
    head->command = recurring_number(profile, &profile->last_command, sample->command);
    if (!profile->whole_stacks && !profile->without_spots) {
        head->has_offset = sample->spot.has_offset;
        head->offset = sample->spot.has_offset ? sample->spot.offset : 0;
        head->place = text_number(profile, sample->spot.place);
        head->place_is_line = sample->spot.place_is_line;
    }
    /* No sum is larger than the total.  */
    struct amount *total = &profile->events.items[sample->event].total;
    add_amount(total, &sample->amount);
    return (sample->amount.count | sample->amount.weight | total->count | total->weight) <=
           INT64_MAX;
}

static struct span key_of(struct profile *profile, const struct waiting_sample *waiting)
{
    size_t length = sizeof waiting->head + waiting->depth * sizeof(uint32_t);
    char *key = buf_reserve(&profile->key, length);
    memcpy(key, &waiting->head, sizeof waiting->head);
    const struct intern_request *innermost =
        &profile->site_queue.requests.items[waiting->innermost];
    for (size_t i = 0; i < waiting->depth; i++)
        memcpy(key + sizeof waiting->head + i * sizeof(uint32_t),
               &(waiting->order == INNERMOST_FIRST ? innermost + i : innermost - i)->id,
               sizeof(uint32_t));
    return (struct span){key, length};
}

void profile_settle(struct profile *profile)
{
    intern_add_queue(&profile->sites, &profile->site_queue);
    ARRAY_EACH (waiting, profile->waiting)
        intern_enqueue(&profile->samples, &profile->sample_queue, waiting->event,
                       key_of(profile, waiting));
    intern_add_queue(&profile->samples, &profile->sample_queue);
    for (size_t i = 0; i < profile->waiting.count; i++) {
        uint32_t id = profile->sample_queue.requests.items[i].id;
        ARRAY_REACH(profile->amounts, id);
        add_amount(&profile->amounts.items[id], &profile->waiting.items[i].amount);
    }
    intern_queue_clear(&profile->site_queue);
    intern_queue_clear(&profile->sample_queue);
    profile->waiting.count = 0;
}

uint32_t profile_sample_count(const struct profile *profile)
{
    return intern_count(&profile->samples);
}

struct sample profile_sample(const struct profile *profile, uint32_t id)
{
    struct span key = intern_text(&profile->samples, id);
    struct key_head head;
    memcpy(&head, key.ptr, sizeof head);
    return (struct sample){
        .event = intern_tag(&profile->samples, id),
        .command = text_of(profile, head.command),
        .spot = {head.has_offset, head.offset, text_of(profile, head.place), head.place_is_line},
        .depth = (key.len - sizeof head) / sizeof(uint32_t),
        .sites = key.ptr + sizeof head,
        .amount = profile->amounts.items[id],
    };
}

uint32_t sample_site(const struct sample *sample, size_t frame)
{
    uint32_t site;
    memcpy(&site, (const char *)sample->sites + frame * sizeof site, sizeof site);
    return site;
}

void profile_share_out(struct profile *profile)
{
    for (uint32_t id = 0; id < profile_sample_count(profile); id++) {
        struct amount *total = &profile->events.items[intern_tag(&profile->samples, id)].total;
        struct amount *amount = &profile->amounts.items[id];
        if (total->weight) {
            amount->percent = 100 * (double)amount->weight / (double)total->weight;
            total->percent = 100;
        }
    }
}

void profile_free(struct profile *profile)
{
    ARRAY_FREE(profile->events);
    ARRAY_FREE(profile->amounts);
    intern_free(&profile->event_names);
    intern_free(&profile->texts);
    intern_free(&profile->sites);
    intern_free(&profile->samples);
    intern_queue_free(&profile->site_queue);
    intern_queue_free(&profile->sample_queue);
    ARRAY_FREE(profile->waiting);
    buf_free(&profile->key);
    *profile = (struct profile){.whole_stacks = profile->whole_stacks,
                                .without_spots = profile->without_spots};
}

#include "report/merge/profile.h"

#include "base/hash.h"

enum { FORM_BITS = 3 };

/* A sample's key is this and then its sites.  The event is the key's tag.  */
struct key_head {
    uint64_t offset;
    uint32_t command, place;
    uint32_t has_offset, place_is_line;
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

uint32_t profile_site(struct profile *profile, struct symbol symbol)
{
    uint32_t image = recurring_number(profile, &profile->last_image, symbol.image);
    return intern_add(&profile->sites, image << FORM_BITS | symbol.form, symbol.text);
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

static bool add_amount(struct amount *sum, const struct amount *amount)
{
    sum->count += amount->count;
    sum->weight += amount->weight;
    sum->percent += amount->percent;
    return (amount->count | amount->weight | sum->count | sum->weight) <= INT64_MAX;
}

bool profile_add(struct profile *profile, const struct sample *sample)
{
    struct key_head head = {.command =
                                recurring_number(profile, &profile->last_command, sample->command)};
    if (!profile->whole_stacks && !profile->without_spots) {
        head.has_offset = sample->spot.has_offset;
        head.offset = sample->spot.has_offset ? sample->spot.offset : 0;
        head.place = text_number(profile, sample->spot.place);
        head.place_is_line = sample->spot.place_is_line;
    }
    profile->key.len = 0;
    buf_add_bytes(&profile->key, &head, sizeof head);
    buf_add_bytes(&profile->key, sample->sites,
                  (profile->whole_stacks ? sample->depth : 1) * sizeof(uint32_t));
    uint32_t id = intern_add(&profile->samples, sample->event, buf_span(&profile->key));
    ARRAY_REACH(profile->amounts, id);
    return add_amount(&profile->events.items[sample->event].total, &sample->amount) &&
           add_amount(&profile->amounts.items[id], &sample->amount);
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
    buf_free(&profile->key);
    *profile = (struct profile){.whole_stacks = profile->whole_stacks,
                                .without_spots = profile->without_spots};
}

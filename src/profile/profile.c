#include "profile/profile.h"

#include "base/diag.h"
#include "base/hash.h"

/* A location's key is its symbol and, if it has a spot, the spot's place and a spot_key.  Its tag
   has the form, HAS_SPOT and the image.  */
enum { FORM_MASK = 7, HAS_SPOT = 8, IMAGE_SHIFT = 4, QUEUED = 32 };

struct spot_key {
    uint64_t offset;
    uint32_t place_length;
    bool has_offset, place_is_line, is_inlined;
    char mark;
};

/* A sample's key is this and then its locations.  The event is the key's tag.  */
struct key_head {
    const char *command;
    uint32_t command_length, thread;
};

struct waiting_sample {
    struct key_head head;
    struct amount amount;
    size_t start, depth; /* among the frames */
    enum frame_order order;
    uint32_t event;
};

uint32_t profile_event(struct profile *profile, struct span name, const char *unit)
{
    uint32_t id = intern_add(&profile->event_keys, 0, name.len ? name : SPAN("samples"));
    if (id == profile->events.count)
        *ARRAY_PUSH(profile->events) =
            (struct event){.name = intern_text(&profile->event_keys, id), .unit = unit};
    return id;
}

const char *event_weight_unit(const struct event *event)
{
    if (!event->has_periods)
        return event->unit;
    bool is_clock = span_starts(event->name, "cpu-clock") || span_starts(event->name, "task-clock");
    return event->period_unit ? event->period_unit : is_clock ? "nanoseconds" : "events";
}

void profile_list_events(const struct profile *profile, struct buf *out)
{
    ARRAY_EACH (event, profile->events)
        buf_printf(out, "%s'%.*s'", event == profile->events.items ? "" : ", ",
                   SPAN_ARG(event->name));
}

bool profile_choose_event(const struct profile *profile, const char *wanted, uint32_t *event)
{
    *event = wanted ? intern_find(&profile->event_keys, 0, span_of(wanted)) : 0;
    if (*event != NO_ID)
        return true;
    struct buf names = {0};
    profile_list_events(profile, &names);
    diag_note("the report has no event '%s', only %s", wanted, buf_string(&names));
    buf_free(&names);
    return false;
}

static bool is_modifier(int c)
{
    return is_one_of(c, "ukhIGHpPSDWe");
}

static struct span without_modifiers(struct span name)
{
    struct span rest = name;
    span_drop_while(&rest, is_modifier);
    return span_drop(&rest, ":") || span_drop(&rest, "/") ? rest : name;
}

uint32_t profile_find_like_event(const struct profile *profile, struct span name)
{
    uint32_t found = intern_find(&profile->event_keys, 0, name);
    for (uint32_t id = 0; found == NO_ID && id < profile->events.count; id++)
        if (span_equal(without_modifiers(profile->events.items[id].name), without_modifiers(name)))
            found = id;
    return found;
}

uint32_t profile_image(struct profile *profile, struct span path)
{
    uint32_t id = profile->last_image - 1;
    if (id != NO_ID && same_text(path, profile->images.items[id].path))
        return id;
    id = intern_add(&profile->image_keys, 0, path);
    if (id == profile->images.count)
        ARRAY_PUSH(profile->images)->path = intern_text(&profile->image_keys, id);
    profile->last_image = id + 1;
    return id;
}

uint32_t profile_source(struct profile *profile, const struct source *source)
{
    struct intern *texts = &profile->texts;
    const struct span kept[] = {intern_keep(texts, source->name),
                                intern_keep(texts, source->directory),
                                intern_keep(texts, source->program)};
    uint32_t id = intern_add(&profile->source_keys, source->is_standard_library, BYTES_OF(kept));
    if (id == profile->sources.count)
        *ARRAY_PUSH(profile->sources) =
            (struct source){kept[0], kept[1], kept[2], source->is_standard_library};
    return id;
}

void profile_begin_stack(struct profile *profile)
{
    if (profile->location_queue.requests.count >= QUEUED || profile->waiting.count >= QUEUED)
        profile_settle(profile);
    profile->stack_start = profile->frames.count;
}

void profile_add_frame(struct profile *profile, const struct symbol *symbol,
                       const struct spot *spot)
{
    uint32_t tag = profile_image(profile, symbol->image) << IMAGE_SHIFT | symbol->form;
    struct span key = symbol->text;
    bool has_line =
        spot && (profile->detail & KEEP_LINES
                     ? spot->has_offset || spot->place.len
                     : (profile->detail & KEEP_SPLITS) && spot->has_offset && !spot->place.len);
    if (has_line || (spot && (spot->is_inlined || spot->mark))) {
        struct spot_key tail = {.is_inlined = spot->is_inlined, .mark = spot->mark};
        buf_set(&profile->key, key);
        if (has_line) {
            tail.offset = spot->has_offset ? spot->offset : 0;
            tail.has_offset = spot->has_offset;
            tail.place_length = (uint32_t)spot->place.len;
            tail.place_is_line = spot->place_is_line;
            buf_add(&profile->key, spot->place);
        }
        buf_add(&profile->key, BYTES_OF(tail));
        key = buf_span(&profile->key);
        tag |= HAS_SPOT;
    }
    intern_enqueue(&profile->location_keys, &profile->location_queue, tag, key);
    profile_add_location(profile, NO_ID);
}

static struct location location_of_key(struct span key, uint32_t tag)
{
    struct spot_key tail = {0};
    if (tag & HAS_SPOT) {
        key.len -= sizeof tail;
        memcpy(&tail, span_end(key), sizeof tail);
    }
    size_t length = key.len - tail.place_length;
    return (struct location){.symbol = span_head(key, length),
                             .image = tag >> IMAGE_SHIFT,
                             .form = tag & FORM_MASK,
                             .spot = {tail.offset, span_from(key, length), tail.has_offset,
                                      tail.place_is_line, tail.is_inlined, tail.mark},
                             .function = NO_ID,
                             .source = NO_ID,
                             .inlined_into = NO_ID,
                             .precision = AT_NO_LINE};
}

static void settle_locations(struct profile *profile)
{
    struct intern *keys = &profile->location_keys;
    intern_add_queue(keys, &profile->location_queue);
    for (uint32_t id = (uint32_t)profile->locations.count; id < intern_count(keys); id++)
        *ARRAY_PUSH(profile->locations) =
            location_of_key(intern_text(keys, id), intern_tag(keys, id));
    size_t at = profile->first_queued;
    ARRAY_EACH (request, profile->location_queue.requests) {
        while (profile->frames.items[at] != NO_ID)
            at++;
        profile->frames.items[at++] = request->id;
    }
    profile->first_queued = profile->frames.count;
    intern_queue_clear(&profile->location_queue);
}

uint32_t profile_last_location(struct profile *profile)
{
    settle_locations(profile);
    return ARRAY_LAST(profile->frames);
}

static inline struct key_head head_of(struct profile *profile, const struct sample *sample)
{
    if (!profile->last_command.ptr || !same_text(sample->command, profile->last_command))
        profile->last_command = intern_keep(&profile->texts, sample->command);
    return (struct key_head){profile->last_command.ptr, (uint32_t)sample->command.len,
                             sample->thread};
}

/* No sum is larger than the total.  */
static inline bool add_to_total(struct profile *profile, const struct sample *sample)
{
    struct amount *total = &profile->events.items[sample->event].total;
    amount_add(total, &sample->amount);
    return (sample->amount.count | sample->amount.weight | total->count | total->weight) <=
           INT64_MAX;
}

bool profile_add(struct profile *profile, const struct sample *sample, enum frame_order order)
{
    size_t start = profile->stack_start, end = profile->frames.count;
    size_t depth = profile->detail & KEEP_CALLERS ? end - start : 1;
    *ARRAY_PUSH(profile->waiting) =
        (struct waiting_sample){.head = head_of(profile, sample),
                                .amount = sample->amount,
                                .start = order == INNERMOST_FIRST ? start : end - depth,
                                .depth = depth,
                                .order = order,
                                .event = sample->event};
    return add_to_total(profile, sample);
}

static struct span key_of(struct profile *profile, const struct waiting_sample *waiting)
{
    size_t length = sizeof waiting->head + waiting->depth * sizeof(uint32_t);
    profile->key.len = 0;
    char *key = buf_reserve(&profile->key, length);
    uint32_t *to = mempcpy(key, &waiting->head, sizeof waiting->head);
    const uint32_t *from = profile->frames.items + waiting->start;
    if (waiting->order == INNERMOST_FIRST)
        memcpy(to, from, waiting->depth * sizeof *from);
    else
        for (size_t i = 0; i < waiting->depth; i++)
            to[i] = from[waiting->depth - 1 - i];
    return (struct span){key, length};
}

static void count(struct profile *profile, uint32_t id, const struct amount *amount)
{
    if (id == profile->samples.count) {
        /* A table keeps its keys aligned for any type.  */
        struct span key = intern_text(&profile->sample_keys, id);
        const struct key_head *head = (const void *)key.ptr;
        *ARRAY_PUSH(profile->samples) =
            (struct sample){.event = intern_tag(&profile->sample_keys, id),
                            .thread = head->thread,
                            .command = {head->command, head->command_length},
                            .locations = (const void *)(head + 1),
                            .depth = (key.len - sizeof *head) / sizeof(uint32_t)};
    }
    amount_add(&profile->samples.items[id].amount, amount);
}

void profile_settle(struct profile *profile)
{
    settle_locations(profile);
    ARRAY_EACH (waiting, profile->waiting)
        intern_enqueue(&profile->sample_keys, &profile->sample_queue, waiting->event,
                       key_of(profile, waiting));
    intern_add_queue(&profile->sample_keys, &profile->sample_queue);
    for (size_t i = 0; i < profile->waiting.count; i++)
        count(profile, profile->sample_queue.requests.items[i].id,
              &profile->waiting.items[i].amount);
    intern_queue_clear(&profile->sample_queue);
    profile->waiting.count = profile->frames.count = profile->first_queued = 0;
}

bool profile_add_stack(struct profile *profile, const struct sample *sample)
{
    struct key_head head = head_of(profile, sample);
    buf_set(&profile->key, BYTES_OF(head));
    buf_add_bytes(&profile->key, sample->locations, sample->depth * sizeof *sample->locations);
    count(profile, intern_add(&profile->sample_keys, sample->event, buf_span(&profile->key)),
          &sample->amount);
    return add_to_total(profile, sample);
}

uint32_t profile_stand_in(struct profile *profile, struct functions *functions, const char *name)
{
    struct symbol symbol = {span_of(name), NO_TEXT, FORM_RAW};
    if (!profile->locations.count || ARRAY_LAST(profile->locations).symbol.ptr != name) {
        struct location location = location_of_key(
            symbol.text, profile_image(profile, NO_TEXT) << IMAGE_SHIFT | symbol.form);
        location.function = functions_restore(functions, symbol,
                                              &(struct name){.text = symbol.text}, SPAN("unknown"));
        *ARRAY_PUSH(profile->locations) = location;
    }
    return (uint32_t)profile->locations.count - 1;
}

uint32_t profile_sampled(const struct profile *profile, const struct sample *sample)
{
    size_t at = 0;
    while (at + 1 < sample->depth &&
           profile->locations.items[sample->locations[at]].spot.is_inlined)
        at++;
    return sample->locations[at];
}

void profile_share_out(struct profile *profile)
{
    ARRAY_EACH (sample, profile->samples) {
        struct amount *total = &profile->events.items[sample->event].total;
        if (total->weight) {
            sample->amount.percent = 100 * (double)sample->amount.weight / (double)total->weight;
            total->percent = 100;
        }
    }
}

void profile_free(struct profile *profile)
{
    ARRAY_FREE(profile->events);
    ARRAY_FREE(profile->images);
    ARRAY_FREE(profile->locations);
    ARRAY_FREE(profile->samples);
    ARRAY_FREE(profile->languages);
    ARRAY_FREE(profile->sources);
    intern_free(&profile->texts);
    intern_free(&profile->event_keys);
    intern_free(&profile->image_keys);
    intern_free(&profile->source_keys);
    intern_free(&profile->location_keys);
    intern_free(&profile->sample_keys);
    intern_queue_free(&profile->location_queue);
    intern_queue_free(&profile->sample_queue);
    ARRAY_FREE(profile->waiting);
    ARRAY_FREE(profile->frames);
    buf_free(&profile->key);
    *profile = (struct profile){.detail = profile->detail};
}

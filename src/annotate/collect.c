#include "annotate/steps.h"

#include "languages/path.h"
#include "names/image_name.h"
#include "names/spelling.h"

/* Only the functions and sources that have samples are shown, so they get numbers of their own.  */
struct collector {
    struct annotation *annotation;
    const struct profile *profile;
    ARRAY(uint32_t) functions, references; /* from the profile's numbers to ours, plus one */
    ARRAY(uint32_t) last_parts;            /* for each of our functions, likewise */
    struct intern categories, parts;
    struct buf label;
};

static uint32_t refer(struct collector *collector, uint32_t source)
{
    if (source == NO_ID)
        return NO_ID;
    struct annotation *annotation = collector->annotation;
    uint32_t *number = &collector->references.items[source];
    if (!*number) {
        *ARRAY_PUSH(annotation->references) =
            (struct reference){collector->profile->sources.items[source], .file = NO_ID};
        *number = (uint32_t)annotation->references.count;
    }
    return *number - 1;
}

static void add_landmark(struct annotation *annotation, const struct listed_function *function)
{
    static const char *const nameless[] = {"", "(fun)", "fn", "entry", "<main>"};
    struct span name = path_last_part(function->name);
    if (function->reference != NO_ID && !span_is_any(name, nameless, COUNT_OF(nameless)) &&
        !span_starts(name, "fun_"))
        *ARRAY_PUSH(annotation->references.items[function->reference].landmarks) =
            (struct landmark){function->line, path_unbracket(name)};
}

static uint32_t category_number(struct collector *collector, struct span name)
{
    struct annotation *annotation = collector->annotation;
    uint32_t id = intern_add(&collector->categories, 0, name);
    if (id == annotation->categories.count)
        *ARRAY_PUSH(annotation->categories) =
            (struct category){name, sums_new(annotation), sums_new(annotation)};
    return id;
}

static uint32_t function_number(struct collector *collector, const struct location *location)
{
    struct annotation *annotation = collector->annotation;
    uint32_t *number = &collector->functions.items[location->function];
    if (*number)
        return *number - 1;
    const struct function *function = profile_function(collector->profile, location->function);
    struct name name = function_name(function);
    collector->label.len = 0;
    spell(&collector->label, &name, NO_TEXT, STYLE_TEXT, &(struct spelling){0});
    struct span label = arena_copy(&annotation->texts, buf_span(&collector->label));
    *ARRAY_PUSH(annotation->functions) = (struct listed_function){
        .name = span_head(label, name.text.len + name.suffix.len),
        .label = label,
        .symbol = location->symbol,
        .image = function->image,
        .category = category_number(collector, function->category),
        .reference = refer(collector, function->source),
        .line = function->line,
        .shown_file = NO_ID,
        .sums = sums_new(annotation),
    };
    add_landmark(annotation, &ARRAY_LAST(annotation->functions));
    (void)ARRAY_PUSH(collector->last_parts);
    *number = (uint32_t)annotation->functions.count;
    return *number - 1;
}

static struct amount *sums_at(struct collector *collector, const struct location *location)
{
    struct annotation *annotation = collector->annotation;
    uint32_t function = function_number(collector, location);
    const uint32_t key[] = {function, refer(collector, location->source), location->line};
    struct part part = {key[0], key[1], NO_ID, key[2], (enum placement)location->precision, NULL};
    /* A function of MLton's has hundreds of labels, which are mostly on the line of the last.  */
    uint32_t *last = &collector->last_parts.items[function];
    const struct part *known = *last ? &annotation->parts.items[*last - 1] : NULL;
    if (known && known->reference == part.reference && known->line == part.line &&
        known->placement == part.placement)
        return known->sums;
    *last = intern_add(&collector->parts, part.placement, BYTES_OF(key)) + 1;
    if (*last > annotation->parts.count) {
        part.sums = sums_new(annotation);
        *ARRAY_PUSH(annotation->parts) = part;
    }
    return annotation->parts.items[*last - 1].sums;
}

static void tell_labels_apart(struct annotation *annotation)
{
    struct intern labels = {0};
    struct buf label = {0};
    ARRAY_EACH (function, annotation->functions) {
        uint32_t known = intern_count(&labels);
        if (intern_add(&labels, function->category, function->label) == known)
            continue;
        buf_set(&label, function->label);
        spell_original(&label, span_equal(function->symbol, function->name)
                                   ? image_file_name(function->image)
                                   : function->symbol);
        function->label = arena_copy(&annotation->texts, buf_span(&label));
    }
    buf_free(&label);
    intern_free(&labels);
}

void collect_samples(struct annotation *annotation, const struct profile *profile,
                     uint32_t main_event)
{
    *ARRAY_PUSH(annotation->events) = profile->events.items[main_event];
    for (uint32_t event = 0; event < profile->events.count; event++)
        if (event != main_event)
            *ARRAY_PUSH(annotation->events) = profile->events.items[event];

    struct collector collector = {.annotation = annotation, .profile = profile};
    ARRAY_REACH(collector.functions, profile->functions->list.count);
    ARRAY_REACH(collector.references, profile->sources.count);
    ARRAY_EACH (sample, profile->samples) {
        uint32_t event =
            sample->event == main_event ? 0 : sample->event + (sample->event < main_event);
        const struct location *location =
            &profile->locations.items[profile_sampled(profile, sample)];
        if (sample->amount.count || sample->amount.weight)
            amount_add(&sums_at(&collector, location)[event], &sample->amount);
    }
    ARRAY_FREE(collector.functions);
    ARRAY_FREE(collector.references);
    ARRAY_FREE(collector.last_parts);
    intern_free(&collector.categories);
    intern_free(&collector.parts);
    buf_free(&collector.label);
    tell_labels_apart(annotation);
}

#include "analysis/steps.h"

#include "builds/image_name.h"
#include "names/spelling.h"

/* Only the functions and sources that have samples are shown, so they get numbers of their own.  */
struct collector {
    struct annotation *annotation;
    const struct profile *profile;
    ARRAY(uint32_t) functions;  /* from the profile's numbers to ours, plus one */
    ARRAY(uint32_t) last_parts; /* for each of our functions, likewise */
    struct intern categories, parts;
    struct buf label;
};

static uint32_t refer(struct collector *collector, uint32_t source)
{
    if (source == NO_ID)
        return NO_ID;
    struct annotation *annotation = collector->annotation;
    uint32_t *number = &annotation->source_references.items[source];
    if (!*number) {
        *ARRAY_PUSH(annotation->references) =
            (struct reference){collector->profile->sources.items[source], .file = NO_ID};
        *number = (uint32_t)annotation->references.count;
    }
    return *number - 1;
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
        .id = location->function,
        .label = label,
        .symbol = location->symbol,
        .image = function->image,
        .category = category_number(collector, function->category),
        .reference = refer(collector, function->source),
        .line = function->line,
        .shown_file = NO_ID,
        .sums = sums_new(annotation),
    };
    if (function->source != NO_ID)
        reference_add_landmark(
            &annotation->references.items[ARRAY_LAST(annotation->functions).reference],
            function->name, function->line);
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

/* Their sources are needed too, if there are calls to show in them.  */
static void collect_callers(struct collector *collector)
{
    struct annotation *annotation = collector->annotation;
    const struct figures *figures = annotation->figures;
    ARRAY_REACH(annotation->row_functions, figures->rows.count);
    for (size_t id = 0; id < collector->profile->locations.count; id++) {
        const struct location *location = &collector->profile->locations.items[id];
        uint32_t row = figures->row_at[CURRENT].items[id];
        if (row == NO_ID)
            continue;
        const struct function *function = profile_function(collector->profile, location->function);
        bool is_new = !annotation->row_functions.items[row];
        if (is_new)
            annotation->row_functions.items[row] = location->function + 1;
        if (!figures->has_stacks)
            continue;
        uint32_t reference = refer(collector, function->source);
        refer(collector, location->source);
        if (is_new && reference != NO_ID && !collector->functions.items[location->function])
            reference_add_landmark(&annotation->references.items[reference], function->name,
                                   function->line);
    }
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

void collect_samples(struct annotation *annotation)
{
    const struct profile *profile = annotation->figures->profiles[CURRENT];
    uint32_t main_event = annotation->figures->events[CURRENT];
    *ARRAY_PUSH(annotation->events) = profile->events.items[main_event];
    for (uint32_t event = 0; event < profile->events.count; event++)
        if (event != main_event)
            *ARRAY_PUSH(annotation->events) = profile->events.items[event];

    struct collector collector = {.annotation = annotation, .profile = profile};
    ARRAY_REACH(collector.functions, profile->functions->list.count);
    ARRAY_REACH(annotation->source_references, profile->sources.count);
    ARRAY_EACH (sample, profile->samples) {
        uint32_t event = annotation_event_of(annotation, sample);
        const struct location *location =
            &profile->locations.items[profile_sampled(profile, sample)];
        if (sample->amount.count || sample->amount.weight)
            amount_add(&sums_at(&collector, location)[event], &sample->amount);
    }
    annotation->sampled_references = annotation->references.count;
    collect_callers(&collector);
    ARRAY_FREE(collector.functions);
    ARRAY_FREE(collector.last_parts);
    intern_free(&collector.categories);
    intern_free(&collector.parts);
    buf_free(&collector.label);
    tell_labels_apart(annotation);
}

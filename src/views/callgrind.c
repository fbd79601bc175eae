/* The format of Valgrind's callgrind, for KCachegrind and callgrind_annotate.  */
#include "base/text.h"
#include "names/spelling.h"
#include "views/source/writers.h"

#include <inttypes.h>

struct cost_column {
    size_t event;
    bool is_period;
};

/* A cost line: a function's own samples on a line, or those in a call from there.  */
struct cost_line {
    uint32_t function, reference, line; /* the function is the profile's */
    uint32_t callee;                    /* NO_ID for its own samples */
    uint32_t rank;                      /* of the function */
    uint64_t call_count;
    size_t first_sum; /* of a call, in call_sums */
    const struct amount *sums;
};

struct callgrind_function {
    struct span label, image;
    uint32_t reference, line, rank;
};

struct callgrind_writer {
    const struct annotation *annotation;
    struct buf *out;
    ARRAY(struct cost_column) columns;
    struct intern names; /* of events, objects, sources and functions, by tag */
    ARRAY(struct callgrind_function) functions; /* for each of the profile's */
    struct intern labels;
    ARRAY(struct cost_line) lines;
    ARRAY(struct amount) call_sums;
    struct buf text;
};

/* Then shares of the counts are not the profiler's percentages, and the periods are needed.  */
static bool periods_vary(const struct annotation *annotation, size_t event)
{
    const struct amount *total = &annotation->total[event];
    if (!total->count)
        return false;
    ARRAY_EACH (part, annotation->parts)
        if (part->sums[event].weight != part->sums[event].count * (total->weight / total->count))
            return true;
    return false;
}

/* A short name is a letter and then letters and digits, and no two may be alike.  */
static struct span short_name(struct callgrind_writer *exporter, const struct cost_column *column)
{
    struct span name = exporter->annotation->events.items[column->event].name;
    buf_set(&exporter->text, is_letter(span_at(name, 0)) ? NO_TEXT : SPAN("e"));
    for (size_t i = 0; i < name.len; i++)
        buf_add_char(&exporter->text, is_word(name.ptr[i]) ? name.ptr[i] : '_');
    buf_add_string(&exporter->text, column->is_period ? "_period" : "");
    while (intern_find(&exporter->names, 0, buf_span(&exporter->text)) != NO_ID)
        buf_printf(&exporter->text, "_%u", intern_count(&exporter->names) + 1);
    return intern_keep(&exporter->names, buf_span(&exporter->text));
}

static void add_costs(const struct callgrind_writer *exporter, const struct amount *sums)
{
    ARRAY_EACH (column, exporter->columns) {
        const struct amount *sum = &sums[column->event];
        buf_printf(exporter->out, " %" PRIu64, column->is_period ? sum->weight : sum->count);
    }
    buf_add_char(exporter->out, '\n');
}

static void add_header(struct callgrind_writer *exporter)
{
    const struct annotation *annotation = exporter->annotation;
    for (size_t event = 0; event < annotation->events.count; event++)
        *ARRAY_PUSH(exporter->columns) = (struct cost_column){event, false};
    for (size_t event = 0; event < annotation->events.count; event++)
        if (periods_vary(annotation, event))
            *ARRAY_PUSH(exporter->columns) = (struct cost_column){event, true};

    buf_add_string(exporter->out,
                   "# callgrind format\nversion: 1\ncreator: mlannotate " PACKAGE_VERSION
                   "\npositions: line\n");
    struct buf names = {0};
    ARRAY_EACH (column, exporter->columns) {
        const struct event *event = &annotation->events.items[column->event];
        struct span name = short_name(exporter, column);
        buf_printf(&names, " %.*s", SPAN_ARG(name));
        buf_printf(exporter->out, "event: %.*s : ", SPAN_ARG(name));
        add_printable(exporter->out, event->name);
        buf_printf(exporter->out, " (%s)\n", column->is_period ? "period" : event->unit);
    }
    buf_printf(exporter->out, "events:%s\nsummary:", buf_string(&names));
    add_costs(exporter, annotation->total);
    buf_free(&names);
}

/* With a number before it, no name can be mistaken for one.  */
static void add_name(struct callgrind_writer *exporter, const char *key, uint32_t kind,
                     struct span name)
{
    uint32_t known = intern_count(&exporter->names);
    name = name.len ? name : SPAN("???");
    uint32_t id = intern_add(&exporter->names, kind, name);
    buf_printf(exporter->out, "%s=(%u)", key, id + 1);
    if (id == known) {
        buf_add_char(exporter->out, ' ');
        add_printable(exporter->out, name);
    }
    buf_add_char(exporter->out, '\n');
}

static int compare_lines(const void *left, const void *right)
{
    const struct cost_line *a = left, *b = right;
    if (a->rank != b->rank)
        return COMPARE(a->rank, b->rank);
    if (a->reference != b->reference)
        return COMPARE(a->reference, b->reference);
    return a->line != b->line ? COMPARE(a->line, b->line) : COMPARE(a->callee + 1, b->callee + 1);
}

/* Its readers add up functions by name, so one that only calls needs a label of its own too.  */
static const struct callgrind_function *function_of(struct callgrind_writer *exporter, uint32_t id)
{
    struct callgrind_function *known = &exporter->functions.items[id];
    if (known->label.len)
        return known;
    const struct function *function =
        profile_function(exporter->annotation->figures->profiles[CURRENT], id);
    struct name name = function_name(function);
    exporter->text.len = 0;
    spell(&exporter->text, &name, NO_TEXT, STYLE_TEXT, &(struct spelling){0});
    if (intern_find(&exporter->labels, 0, buf_span(&exporter->text)) != NO_ID)
        buf_printf(&exporter->text, " {%u}", id);
    *known = (struct callgrind_function){
        intern_keep(&exporter->labels, buf_span(&exporter->text)), function->image,
        annotation_reference_of(exporter->annotation, function->source), function->line,
        (uint32_t)exporter->annotation->functions.count + id};
    return known;
}

static void gather_own_lines(struct callgrind_writer *exporter)
{
    const struct annotation *annotation = exporter->annotation;
    ARRAY_REACH(exporter->functions, annotation->figures->profiles[CURRENT]->functions->list.count);
    for (uint32_t rank = 0; rank < annotation->functions.count; rank++) {
        const struct listed_function *function = &annotation->functions.items[rank];
        exporter->functions.items[function->id] = (struct callgrind_function){
            annotation->figures->has_stacks ? intern_keep(&exporter->labels, function->label)
                                            : function->label,
            function->image, function->reference, function->line, rank};
    }
    ARRAY_EACH (part, annotation->parts)
        *ARRAY_PUSH(exporter->lines) =
            (struct cost_line){annotation->functions.items[part->function].id,
                               part->reference,
                               part->line,
                               NO_ID,
                               part->function,
                               .sums = part->sums};
}

/* Readers take the calls into a function for its total, so a sample counts only in the outermost.
 */
static void gather_calls(struct callgrind_writer *exporter)
{
    const struct annotation *annotation = exporter->annotation;
    const struct profile *profile = annotation->figures->profiles[CURRENT];
    size_t first = exporter->lines.count, events = annotation->events.count;
    struct intern keys = {0};
    ARRAY(const struct sample *) last_samples = {0};
    ARRAY_REACH(last_samples, profile->functions->list.count);
    ARRAY_EACH (sample, profile->samples) {
        for (size_t i = sample->depth - 1; i > 0; i--) {
            const struct location *site = &profile->locations.items[sample->locations[i]];
            const uint32_t key[] = {site->function,
                                    annotation_reference_of(annotation, site->source), site->line,
                                    profile->locations.items[sample->locations[i - 1]].function};
            size_t id = intern_add(&keys, 0, BYTES_OF(key));
            if (first + id == exporter->lines.count) {
                uint32_t rank = function_of(exporter, key[0])->rank;
                *ARRAY_PUSH(exporter->lines) = (struct cost_line){
                    key[0], key[1], key[2], key[3], rank, .first_sum = id * events};
                ARRAY_REACH(exporter->call_sums, (id + 1) * events);
            }
            last_samples.items[key[0]] = sample;
            exporter->lines.items[first + id].call_count += sample->amount.count;
            if (last_samples.items[key[3]] != sample)
                amount_add(&exporter->call_sums
                                .items[id * events + annotation_event_of(annotation, sample)],
                           &sample->amount);
        }
    }
    intern_free(&keys);
    ARRAY_FREE(last_samples);
}

enum { OBJECT = 1, SOURCE, FUNCTION };

static void add_callee(struct callgrind_writer *exporter, const struct cost_line *line)
{
    const struct callgrind_function *callee = function_of(exporter, line->callee);
    add_name(exporter, "cob", OBJECT, callee->image);
    add_name(exporter, "cfi", SOURCE, annotation_path_of(exporter->annotation, callee->reference));
    add_name(exporter, "cfn", FUNCTION, callee->label);
    buf_printf(exporter->out, "calls=%" PRIu64 " %u\n", line->call_count ? line->call_count : 1,
               callee->line);
}

void write_callgrind(const struct annotation *annotation, const struct view *view,
                     struct writer *out)
{
    (void)view;
    struct callgrind_writer exporter = {.annotation = annotation, .out = &out->buf};
    add_header(&exporter);
    gather_own_lines(&exporter);
    if (annotation->figures->has_stacks)
        gather_calls(&exporter);
    ARRAY_SORT(exporter.lines, compare_lines);
    uint32_t last_function = NO_ID, reference = NO_ID;
    ARRAY_EACH (line, exporter.lines) {
        if (line->function != last_function) {
            const struct callgrind_function *function =
                function_of(&exporter, last_function = line->function);
            reference = function->reference != NO_ID ? function->reference : line->reference;
            buf_add_char(&out->buf, '\n');
            add_name(&exporter, "ob", OBJECT, function->image);
            add_name(&exporter, "fl", SOURCE, annotation_path_of(annotation, reference));
            add_name(&exporter, "fn", FUNCTION, function->label);
        }
        if (line->reference != reference)
            add_name(&exporter, "fi", SOURCE,
                     annotation_path_of(annotation, reference = line->reference));
        if (line->callee != NO_ID)
            add_callee(&exporter, line);
        buf_add_number(&out->buf, line->line, 10);
        add_costs(&exporter, line->sums ? line->sums : &exporter.call_sums.items[line->first_sum]);
        writer_drain(out);
    }
    buf_add_string(&out->buf, "\ntotals:");
    add_costs(&exporter, annotation->total);

    ARRAY_FREE(exporter.lines);
    ARRAY_FREE(exporter.call_sums);
    ARRAY_FREE(exporter.functions);
    ARRAY_FREE(exporter.columns);
    intern_free(&exporter.names);
    intern_free(&exporter.labels);
    buf_free(&exporter.text);
}

/* Counts the samples of an annotation's parts and marks.  */
#include "analysis/annotation.h"

#include "analysis/match.h"

struct line_counter {
    struct annotation *annotation;
    struct intern part_keys;
    ARRAY(uint32_t) part_at; /* for each current location, plus one; or 0 */
    /* For each, the last sample that had it as a caller.  */
    ARRAY(const struct sample *) last_caller;
};

struct mark *annotation_mark(struct annotation *annotation, struct file_line at)
{
    if (!at.file)
        return NULL;
    const struct figures *figures = annotation->figures;
    uint32_t id = intern_add(&annotation->mark_keys, at.file->number, BYTES_OF(at.line));
    if (id == annotation->marks.count) {
        struct mark *mark = figures_allocate(figures, sizeof *mark);
        *mark = (struct mark){at.line, .self = sums_new(figures), .total = sums_new(figures),
                              .charged = sums_new(figures)};
        *ARRAY_PUSH(annotation->marks) = *ARRAY_PUSH(at.file->marks) = mark;
    }
    return annotation->marks.items[id];
}

static uint32_t find_part(struct line_counter *counter, uint32_t row,
                          const struct category *category, const struct location *location)
{
    struct annotation *annotation = counter->annotation;
    const uint32_t key[] = {row, category->rank, location->source, location->line};
    uint32_t id = intern_add(&counter->part_keys, location->precision, BYTES_OF(key));
    if (id < annotation->parts.count)
        return id;
    struct file_line at = annotation_line(annotation, location->source, location->line);
    enum placement placement = at.file ? (enum placement)location->precision
                               : location->source == NO_ID || !location->line ||
                                       category == annotation->figures->other_category
                                   ? NO_PLACE
                               : annotation->file_of.items[location->source] ? PAST_THE_END
                                                                             : NO_FILE;
    *ARRAY_PUSH(annotation->parts) = (struct part){&annotation->functions.items[row],
                                                   category,
                                                   location->source,
                                                   location->line,
                                                   placement,
                                                   annotation_mark(annotation, at),
                                                   sums_new(annotation->figures),
                                                   sums_new(annotation->figures)};
    return id;
}

static struct part *part_of_frame(struct line_counter *counter, const struct visit *visit,
                                  size_t frame)
{
    struct annotation *annotation = counter->annotation;
    uint32_t *number = &counter->part_at.items[visit->stack[frame]];
    if (!*number) {
        uint32_t row = visit_row(annotation->figures, visit, frame);
        struct listed_function *function = &annotation->functions.items[row];
        *number =
            find_part(counter, row, function->row->category, visit_location(visit, frame)) + 1;
        if (!function->symbol.len)
            function->symbol = visit_location(visit, frame)->symbol;
    }
    return &annotation->parts.items[*number - 1];
}

static void count_in_total(const struct figures *figures, const struct visit *visit, size_t frame,
                           struct mark *mark)
{
    if (!mark)
        return;
    visit_count_once(visit, mark->total, &mark->last);
    mark->has_no_match |= line_has_no_match(figures, visit->side, visit->stack[frame]);
    mark->is_call |= frame > 0 && visit->is_main && figures->has_stacks;
}

/* Self is the innermost frame's, as in the figures.  Where perf shows that frame as inlined, only
   the frame that holds it has the instruction's line.  */
static void count_self(struct line_counter *counter, const struct visit *visit)
{
    struct annotation *annotation = counter->annotation;
    const struct figures *figures = annotation->figures;
    uint32_t sampled = profile_sampled(visit->profile, visit->sample);
    const struct location *location = &visit->profile->locations.items[sampled];
    struct part *part = part_of_frame(counter, visit, 0);
    if (sampled != *visit->stack || visit->category != part->category) {
        uint32_t id = find_part(counter, visit_row(figures, visit, 0), visit->category, location);
        part = &annotation->parts.items[id];
    }
    if (!part->function->has_self &&
        (visit->sample->amount.count || visit->sample->amount.weight)) {
        part->function->has_self = true;
        part->function->symbol = visit_location(visit, 0)->symbol;
    }
    visit_count(visit, part->self);
    if (part->mark)
        visit_count(visit, part->mark->self);
}

static void count_charged(struct line_counter *counter, const struct visit *visit)
{
    size_t frame = visit_my_frame(counter->annotation->figures, visit);
    const struct part *part =
        frame < visit->sample->depth ? part_of_frame(counter, visit, frame) : NULL;
    if (!part || !part->mark)
        return;
    visit_count(visit, part->mark->charged);
    if (visit->is_main)
        part->mark->charged_row = part->function->row;
}

static void count_current(struct line_counter *counter, const struct visit *visit)
{
    count_self(counter, visit);
    count_charged(counter, visit);
    for (size_t i = 0; i < visit->sample->depth; i++) {
        const struct sample **last = &counter->last_caller.items[visit->stack[i]];
        if (*last == visit->sample)
            continue;
        *last = i ? visit->sample : NULL;
        const struct part *part = part_of_frame(counter, visit, i);
        visit_count_once(visit, part->innermost, &part->function->last);
        count_in_total(counter->annotation->figures, visit, i, part->mark);
    }
}

static void count_base(struct annotation *annotation, const struct visit *visit)
{
    for (size_t i = 0; i < visit->sample->depth; i++) {
        struct source_line now = line_matched(annotation->figures, visit->stack[i]);
        struct mark *mark =
            annotation_mark(annotation, annotation_line(annotation, now.source, now.line));
        count_in_total(annotation->figures, visit, i, mark);
        if (mark && i == 0)
            visit_count(visit, mark->self);
    }
}

/* So that nothing takes it for a change.  */
static void copy_to_base(const struct figures *figures, struct amount *sums)
{
    sums[figures->events.count] = *sums;
}

void annotation_count_lines(struct annotation *annotation)
{
    struct line_counter counter = {.annotation = annotation};
    ARRAY_REACH(counter.part_at, annotation->figures->profiles[CURRENT]->locations.count);
    ARRAY_REACH(counter.last_caller, counter.part_at.count);
    EACH_SAMPLE (visit, annotation->figures) {
        if (visit.side == CURRENT)
            count_current(&counter, &visit);
        else
            count_base(annotation, &visit);
    }
    ARRAY_EACH (mark, annotation->marks) {
        if (!(*mark)->has_no_match)
            continue;
        copy_to_base(annotation->figures, (*mark)->self);
        copy_to_base(annotation->figures, (*mark)->total);
    }
    intern_free(&counter.part_keys);
    ARRAY_FREE(counter.part_at);
    ARRAY_FREE(counter.last_caller);
}

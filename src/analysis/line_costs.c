/* What the stacks and the base add to a line: its total, and what it cost before.  */
#include "analysis/steps.h"

struct costed_line {
    uint32_t file;
    struct mark mark;
    size_t last_sample[SIDE_COUNT]; /* that counted in its total, from 1 */
};

struct line_coster {
    struct annotation *annotation;
    struct intern keys;
    ARRAY(struct costed_line) lines;
    ARRAY(uint32_t) line_at; /* for each location of the side at hand */
    size_t sample_number;
};

static uint32_t find_line(struct line_coster *coster, struct file_line at)
{
    if (at.file == NO_ID)
        return NO_ID;
    uint32_t id = intern_add(&coster->keys, at.file, BYTES_OF(at.line));
    if (id == coster->lines.count)
        *ARRAY_PUSH(coster->lines) =
            (struct costed_line){at.file, .mark = {.line = at.line, .first_shown = NO_ID}};
    return id;
}

/* A line of the base is taken to be as far into its function as it was.  */
static struct file_line moved_line(const struct annotation *annotation, uint32_t id)
{
    const struct profile *base = annotation->figures->profiles[BASE];
    const struct location *location = &base->locations.items[id];
    const struct function *then = profile_function(base, location->function);
    const struct function *now =
        annotation_function_of_row(annotation, annotation->figures->row_at[BASE].items[id]);
    bool has_moved = now && location->source != NO_ID && location->source == then->source &&
                     !function_is_unit_code(then);
    return annotation_line(annotation, has_moved ? now->source : NO_ID,
                           has_moved ? now->line + line_in_function(base, location) : 0);
}

static void count_on_line(struct costed_line *line, enum side side, bool is_innermost,
                          const struct sample *sample, size_t sample_number)
{
    if (is_innermost)
        cost_add(&line->mark.self[side], &sample->amount);
    if (line->last_sample[side] != sample_number)
        cost_add(&line->mark.total[side], &sample->amount);
    line->last_sample[side] = sample_number;
}

static void count_side(struct line_coster *coster, enum side side)
{
    const struct figures *figures = coster->annotation->figures;
    const struct profile *profile = figures->profiles[side];
    ARRAY_REACH(coster->line_at, profile->locations.count);
    for (uint32_t id = 0; id < profile->locations.count; id++) {
        const struct location *location = &profile->locations.items[id];
        coster->line_at.items[id] =
            figures->row_at[side].items[id] == NO_ID
                ? NO_ID
                : find_line(coster, side == BASE
                                        ? moved_line(coster->annotation, id)
                                        : annotation_line(coster->annotation, location->source,
                                                          location->line));
    }
    ARRAY_EACH (sample, profile->samples) {
        coster->sample_number++;
        for (size_t i = 0; i < sample->depth && sample->event == figures->events[side]; i++) {
            uint32_t id = coster->line_at.items[sample->locations[i]];
            if (id == NO_ID)
                continue;
            struct costed_line *line = &coster->lines.items[id];
            count_on_line(line, side, i == 0, sample, coster->sample_number);
            line->mark.is_call |= i > 0 && figures->has_stacks;
            /* The base has nothing there, which must not read as a change.  */
            if (figures_lose_line(figures, side, &profile->locations.items[sample->locations[i]]))
                count_on_line(line, BASE, i == 0, sample, coster->sample_number);
        }
    }
}

/* A function's figures go at its definition or, if that is not known, at its hottest line.  */
static void place_rows(struct line_coster *coster)
{
    struct annotation *annotation = coster->annotation;
    const struct figures *figures = annotation->figures;
    ARRAY(const struct listed_function *) listed = {0};
    ARRAY_REACH(listed, figures->profiles[CURRENT]->functions->list.count);
    ARRAY_EACH (function, annotation->functions)
        listed.items[function->id] = function;
    ARRAY_REACH(annotation->next_rows, figures->rows.count);
    for (size_t rank = figures->order.count; rank-- > 0;) {
        uint32_t row = figures->order.items[rank];
        const struct function *function = annotation_function_of_row(annotation, row);
        if (!function)
            continue;
        const struct listed_function *own = listed.items[annotation->row_functions.items[row] - 1];
        uint32_t id =
            find_line(coster, own ? (struct file_line){own->shown_file, own->shown_line}
                                  : annotation_line(annotation, function->source, function->line));
        if (id == NO_ID)
            continue;
        annotation->next_rows.items[row] = coster->lines.items[id].mark.first_row;
        coster->lines.items[id].mark.first_row = row + 1;
    }
    ARRAY_FREE(listed);
}

static int compare_marks(const void *left, const void *right)
{
    return COMPARE(((const struct mark *)left)->line, ((const struct mark *)right)->line);
}

void cost_lines(struct annotation *annotation)
{
    struct line_coster coster = {.annotation = annotation};
    if (!annotation->figures->has_stacks && !figures_compare(annotation->figures))
        return;
    count_side(&coster, CURRENT);
    if (figures_compare(annotation->figures))
        count_side(&coster, BASE);
    if (annotation->figures->has_stacks)
        place_rows(&coster);
    for (uint32_t file = 0; file < annotation->files.count; file++) {
        ARRAY_EACH (mark, annotation->files.items[file].marks) {
            uint32_t id = intern_find(&coster.keys, file, BYTES_OF(mark->line));
            if (id >= coster.lines.count)
                continue;
            struct costed_line *line = &coster.lines.items[id];
            memcpy(mark->self, line->mark.self, sizeof mark->self);
            memcpy(mark->total, line->mark.total, sizeof mark->total);
            mark->is_call = line->mark.is_call;
            mark->first_row = line->mark.first_row;
            line->file = NO_ID;
        }
    }
    ARRAY_EACH (line, coster.lines)
        if (line->file != NO_ID &&
            (line->mark.is_call || line->mark.first_row || line->mark.self[BASE].weight))
            *ARRAY_PUSH(annotation->files.items[line->file].marks) = line->mark;
    ARRAY_EACH (file, annotation->files)
        ARRAY_SORT(file->marks, compare_marks);
    intern_free(&coster.keys);
    ARRAY_FREE(coster.lines);
    ARRAY_FREE(coster.line_at);
}

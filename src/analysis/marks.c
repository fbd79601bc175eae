#include "analysis/steps.h"

#include <libiberty.h>

static void choose_lines_for_totals(struct annotation *annotation)
{
    ARRAY_EACH (function, annotation->functions) {
        uint32_t file = annotation_file_of(annotation, function->reference);
        if (file != NO_ID && function->line <= annotation->files.items[file].source.line_count) {
            function->shown_file = file;
            function->shown_line = function->line;
        }
    }
    struct amount *best = xcalloc(annotation->functions.count, sizeof *best);
    ARRAY_EACH (part, annotation->parts) {
        struct listed_function *function = &annotation->functions.items[part->function];
        if (is_placed(part->placement) && function->reference == NO_ID &&
            sums_compare(part->sums, &best[part->function]) <= 0) {
            best[part->function] = *part->sums;
            function->shown_file = part->file;
            function->shown_line = part->line;
        }
    }
    free(best);
}

static int compare_parts(const void *left, const void *right)
{
    const struct part *a = left, *b = right;
    if (a->file != b->file)
        return COMPARE(a->file, b->file);
    if (a->line != b->line)
        return COMPARE(a->line, b->line);
    return a->function != b->function ? COMPARE(a->function, b->function)
                                      : COMPARE(a->placement, b->placement);
}

static struct mark *mark_at(struct source_file *file, uint32_t line)
{
    if (!file->marks.count || ARRAY_LAST(file->marks).line != line)
        *ARRAY_PUSH(file->marks) = (struct mark){.line = line, .first_shown = NO_ID};
    return &ARRAY_LAST(file->marks);
}

static void gather_marks(struct annotation *annotation)
{
    /* A part without sums stands for a function's total.  */
    ARRAY(struct part) parts = {0};
    ARRAY_EACH (part, annotation->parts)
        if (is_placed(part->placement))
            *ARRAY_PUSH(parts) = *part;
    for (uint32_t id = 0; id < annotation->functions.count; id++) {
        const struct listed_function *function = &annotation->functions.items[id];
        if (function->shown_file != NO_ID)
            *ARRAY_PUSH(parts) = (struct part){
                .function = id, .file = function->shown_file, .line = function->shown_line};
    }
    ARRAY_SORT(parts, compare_parts);

    const struct part *hottest = NULL;
    uint32_t last_function = NO_ID;
    uint32_t last_shown = NO_ID;
    ARRAY_EACH (part, parts) {
        struct mark *mark = mark_at(&annotation->files.items[part->file], part->line);
        if (!part->sums) {
            *(mark->first_shown == NO_ID
                  ? &mark->first_shown
                  : &annotation->functions.items[last_shown].next_shown_there) = part->function;
            last_shown = part->function;
            annotation->functions.items[last_shown].next_shown_there = NO_ID;
            continue;
        }
        if (!mark->sums) {
            mark->sums = sums_new(annotation);
            hottest = NULL;
        }
        mark->function_count += !hottest || part->function != last_function;
        last_function = part->function;
        if (!hottest || sums_compare(part->sums, hottest->sums) < 0)
            hottest = part;
        mark->function = hottest->function;
        mark->placement = hottest->placement;
        sums_add(annotation, mark->sums, part->sums);
        if (mark->sums->percent > annotation->hottest_line)
            annotation->hottest_line = mark->sums->percent;
    }
    ARRAY_FREE(parts);
}

static void find_columns(struct source_file *file)
{
    struct span rest = source_text_lines(&file->source);
    uint32_t line = 1;
    ARRAY_EACH (mark, file->marks) {
        for (; line < mark->line; line++)
            span_take_line(&rest);
        struct span text = rest;
        mark->column = 1 + (uint32_t)span_take_while(&text, is_blank).len;
    }
}

void mark_lines(struct annotation *annotation)
{
    choose_lines_for_totals(annotation);
    gather_marks(annotation);
    cost_lines(annotation);
    ARRAY_EACH (file, annotation->files)
        find_columns(file);
}

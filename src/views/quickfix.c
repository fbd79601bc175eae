/* Compiler-style notes, which editors can step through.  Editors take any other line for an
   error or for noise, so what has no line to go to is told on standard error.  */
#include "base/diag.h"
#include "base/text.h"
#include "views/phrases.h"
#include "views/source/wording.h"
#include "views/source/writers.h"

struct note {
    const struct source_file *file;
    const struct mark *mark;
    const struct amount *sums;
};

static int compare_notes(const void *left, const void *right)
{
    const struct note *a = left, *b = right;
    int order = sums_compare(a->sums, b->sums);
    order = order ? order : COMPARE(a->file->number, b->file->number);
    return order ? order : COMPARE(a->mark->line, b->mark->line);
}

/* The events of a heap or a wall recording are noted one at a time.  */
static void add_amount(struct buf *out, const struct figures *figures, const struct amount *sums)
{
    if (!figures_are_heap_or_wall(figures)) {
        add_sums(out, figures, sums);
        return;
    }
    buf_printf(out, "%.2f%% (", sums->percent);
    add_weight(out, figures, sums->weight);
    buf_printf(out, " of %.*s)", SPAN_ARG(figures_event(figures)->name));
}

static bool reaches(const struct figures *figures, const struct amount *sums, double percent)
{
    return (figures_are_heap_or_wall(figures) ? either_side_reaches : sums_reach)(figures, sums,
                                                                                  percent);
}

static void add_note(struct buf *out, const struct figures *figures, const struct note *note)
{
    const struct mark *mark = note->mark;
    buf_printf(out, "%s:%u:%u: note: ", note->file->source.path, mark->line, mark->column);
    add_amount(out, figures, note->sums);
    if (note->sums == mark->charged) {
        buf_printf(out, " charged to %.*s", SPAN_ARG(mark->charged_row->name));
        return;
    }
    buf_printf(out, " in %.*s", SPAN_ARG(mark->hottest->function->row->name));
    if (mark->function_count > 1)
        buf_printf(out, " and %u more", mark->function_count - 1);
    buf_printf(out, ", by %s", placement_word(mark->hottest->placement));
}

static void tell(const struct figures *figures, const char *why, struct span what,
                 const struct amount *sums)
{
    if (!reaches(figures, sums, 0))
        return;
    struct buf text = {0};
    add_amount(&text, figures, sums);
    diag_note("%s: %s in %.*s", why, buf_string(&text), SPAN_ARG(what));
    buf_free(&text);
}

static void tell_of_the_rest(const struct annotation *annotation, struct amount placed)
{
    const struct figures *figures = annotation->figures;
    if (annotation_goes_by_charged(annotation)) {
        uint64_t rest = figures->total->weight - placed.weight;
        struct amount *sums = sums_new(figures);
        *sums = (struct amount){.weight = rest, .percent = figures_percent(figures, rest)};
        tell(figures, "no source", SPAN("stacks that have no line of mine"), sums);
        return;
    }
    ARRAY_EACH (category, figures->categories)
        tell(figures, "no source", (*category)->name,
             annotation->unplaced_by_category.items[(*category)->rank]);
}

void write_quickfix(const struct annotation *annotation, const struct source_view *view,
                    struct writer *out)
{
    ARRAY(struct note) notes = {0};
    const struct figures *figures = annotation->figures;
    struct amount *cold = sums_new(figures), placed = {0};
    ARRAY_EACH (file, annotation->files) {
        ARRAY_EACH (mark, (*file)->marks) {
            const struct amount *sums =
                annotation_goes_by_charged(annotation) ? (*mark)->charged : (*mark)->self;
            amount_add(&placed, sums);
            if (reaches(figures, sums, view->whole_files ? 0 : view->threshold))
                *ARRAY_PUSH(notes) = (struct note){*file, *mark, sums};
            else
                sums_add(figures, cold, sums);
        }
    }
    ARRAY_SORT(notes, compare_notes);

    struct buf text = {0};
    ARRAY_EACH (note, notes) {
        text.len = 0;
        add_note(&text, figures, note);
        add_printable(&out->buf, buf_span(&text));
        buf_add_char(&out->buf, '\n');
        writer_drain(out);
    }
    writer_flush(out);
    tell(figures, "below the threshold", SPAN("colder lines"), cold);
    tell_of_the_rest(annotation, placed);
    buf_free(&text);
    ARRAY_FREE(notes);
}

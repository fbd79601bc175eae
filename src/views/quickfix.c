/* Compiler-style notes, which editors can step through.  Editors take any other line for an
   error or for noise, so what has no line to go to is told on standard error.  */
#include "base/diag.h"
#include "base/text.h"
#include "views/source/wording.h"
#include "views/source/writers.h"

struct note {
    const struct source_file *file;
    const struct mark *mark;
};

static int compare_notes(const void *left, const void *right)
{
    const struct note *a = left, *b = right;
    int order = sums_compare(a->mark->self, b->mark->self);
    order = order ? order : COMPARE(a->file->number, b->file->number);
    return order ? order : COMPARE(a->mark->line, b->mark->line);
}

static void add_note(struct buf *out, const struct figures *figures, const struct note *note)
{
    const struct mark *mark = note->mark;
    buf_printf(out, "%s:%u:%u: note: ", note->file->source.path, mark->line, mark->column);
    add_sums(out, figures, mark->self);
    buf_printf(out, " in %.*s", SPAN_ARG(mark->hottest->function->row->name));
    if (mark->function_count > 1)
        buf_printf(out, " and %u more", mark->function_count - 1);
    buf_printf(out, ", by %s", placement_word(mark->hottest->placement));
}

static void tell(const struct figures *figures, const char *why, struct span what,
                 const struct amount *sums)
{
    if (!sums_reach(figures, sums, 0))
        return;
    struct buf text = {0};
    add_sums(&text, figures, sums);
    diag_note("%s: %s in %.*s", why, buf_string(&text), SPAN_ARG(what));
    buf_free(&text);
}

void write_quickfix(const struct annotation *annotation, const struct source_view *view,
                    struct writer *out)
{
    ARRAY(struct note) notes = {0};
    const struct figures *figures = annotation->figures;
    struct amount *cold = sums_new(figures);
    ARRAY_EACH (file, annotation->files) {
        ARRAY_EACH (mark, (*file)->marks) {
            if (sums_reach(figures, (*mark)->self, view->whole_files ? 0 : view->threshold))
                *ARRAY_PUSH(notes) = (struct note){*file, *mark};
            else
                sums_add(figures, cold, (*mark)->self);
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
    ARRAY_EACH (category, figures->categories)
        tell(figures, "no source", (*category)->name,
             annotation->unplaced_by_category.items[(*category)->rank]);
    buf_free(&text);
    ARRAY_FREE(notes);
}

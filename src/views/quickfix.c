/* Compiler-style notes, which editors can step through.  Editors take any other line for an
   error or for noise, so what has no line to go to is told on standard error.  */
#include "base/diag.h"
#include "base/text.h"
#include "views/source/wording.h"
#include "views/source/writers.h"

#include <libiberty.h>

struct note {
    const struct source_file *file;
    const struct mark *mark;
};

static int compare_notes(const void *left, const void *right)
{
    const struct note *a = left, *b = right;
    int order = sums_compare(a->mark->sums, b->mark->sums);
    order = order ? order : COMPARE(a->file, b->file);
    return order ? order : COMPARE(a->mark->line, b->mark->line);
}

static void add_note(struct buf *out, const struct annotation *annotation, const struct note *note)
{
    const struct mark *mark = note->mark;
    buf_printf(out, "%s:%u:%u: note: ", note->file->source.path, mark->line, mark->column);
    add_figures(out, annotation, mark->sums);
    buf_printf(out, " in %.*s", SPAN_ARG(annotation->functions.items[mark->function].name));
    if (mark->function_count > 1)
        buf_printf(out, " and %u more", mark->function_count - 1);
    buf_printf(out, ", by %s", placement_word(mark->placement));
}

static void tell(const struct annotation *annotation, const char *why, struct span what,
                 const struct amount *sums)
{
    if (!sums_reach(annotation, sums, 0))
        return;
    struct buf figures = {0};
    add_figures(&figures, annotation, sums);
    diag_note("%s: %s in %.*s", why, buf_string(&figures), SPAN_ARG(what));
    buf_free(&figures);
}

void write_quickfix(const struct annotation *annotation, const struct view *view,
                    struct writer *out)
{
    ARRAY(struct note) notes = {0};
    struct amount *cold = xcalloc(annotation->events.count, sizeof *cold);
    ARRAY_EACH (file, annotation->files) {
        ARRAY_EACH (mark, file->marks) {
            if (sums_reach(annotation, mark->sums, view->whole_files ? 0 : view->threshold))
                *ARRAY_PUSH(notes) = (struct note){file, mark};
            else if (mark->sums)
                sums_add(annotation, cold, mark->sums);
        }
    }
    ARRAY_SORT(notes, compare_notes);

    struct buf text = {0};
    ARRAY_EACH (note, notes) {
        text.len = 0;
        add_note(&text, annotation, note);
        add_printable(&out->buf, buf_span(&text));
        buf_add_char(&out->buf, '\n');
        writer_drain(out);
    }
    writer_flush(out);
    tell(annotation, "below the threshold", SPAN("colder lines"), cold);
    ARRAY_EACH (category, annotation->categories)
        tell(annotation, "no source", category->name, category->unplaced);
    buf_free(&text);
    free(cold);
    ARRAY_FREE(notes);
}

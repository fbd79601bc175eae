/* The view for a terminal.  Each sample is in the gutter once, so the gutter adds up to the total;
   the totals of files, functions and categories stand to the right of it.  */
#include "base/text.h"
#include "views/phrases.h"
#include "views/source/wording.h"
#include "views/source/writers.h"

#include <libiberty.h>

#define BOLD "1"
#define FAINT "2"
#define HEADING "1;4"
#define SUM "36"
#define WARNING "35"
static const char *const heat_styles[HOTTEST + 1] = {NULL, "32", "33", "31", "1;97;41"};

struct printer {
    const struct annotation *annotation;
    const struct view *view;
    struct writer *out;
    int number_width, costs_width;
    struct buf text; /* gathered for the next call of paint */
};

static void paint(struct printer *printer, const char *style)
{
    struct buf *out = &printer->out->buf;
    bool colored = printer->view->color && style;
    if (colored)
        buf_printf(out, "\033[%sm", style);
    add_printable(out, buf_span(&printer->text));
    if (colored)
        buf_add_string(out, "\033[m");
    printer->text.len = 0;
}

static void end_line(struct printer *printer, const char *style)
{
    paint(printer, style);
    buf_add_char(&printer->out->buf, '\n');
    writer_drain(printer->out);
}

static void print_gutter(struct printer *printer, const struct amount *sums, const char *style)
{
    add_gutter(&printer->text, printer->annotation, sums);
    paint(printer, sums ? style : NULL);
}

static void print_heading(struct printer *printer, struct span title, const struct amount *sums)
{
    end_line(printer, NULL);
    buf_add_string(&printer->text, "== ");
    paint(printer, FAINT);
    buf_add(&printer->text, title);
    paint(printer, HEADING);
    buf_add_string(&printer->text, "  ");
    add_figures(&printer->text, printer->annotation, sums);
    paint(printer, BOLD);
}

static void print_titles(struct printer *printer)
{
    if (printer->annotation->events.count == 1)
        return;
    add_gutter_titles(&printer->text, printer->annotation);
    end_line(printer, FAINT);
}

static void print_total(struct printer *printer, struct span name, const struct amount *sums)
{
    buf_add_string(&printer->text, "-- ");
    buf_add(&printer->text, name);
    buf_add_string(&printer->text, ": total ");
    add_figures(&printer->text, printer->annotation, sums);
    end_line(printer, SUM);
}

static void print_row(struct printer *printer, const struct figure_row *row)
{
    const struct figures *figures = printer->annotation->figures;
    const struct cost *costs = row->costs[CURRENT], base = row->costs[BASE][TOTAL];
    buf_printf(&printer->text, "-- %.*s: self %.2f%%, charged %.2f%%, total %.2f%%",
               SPAN_ARG(row->name), figures_percent(figures, CURRENT, costs[SELF].weight),
               figures_percent(figures, CURRENT, costs[CHARGED].weight),
               figures_percent(figures, CURRENT, costs[TOTAL].weight));
    if (figures_compare(figures)) {
        buf_add_string(&printer->text, " (");
        add_change(&printer->text, figures, costs[TOTAL].weight, base.weight);
        buf_add_string(&printer->text, figures_is_noise(figures, costs[TOTAL], base) ? "~)" : ")");
    }
    end_line(printer, SUM);
}

static void indent_to_source(struct printer *printer)
{
    print_gutter(printer, NULL, NULL);
    buf_fill(&printer->text, ' ',
             (size_t)(printer->costs_width + printer->number_width) + strlen(" f  "));
    paint(printer, NULL);
}

static void print_functions(struct printer *printer, const struct mark *mark)
{
    const struct annotation *annotation = printer->annotation;
    for (uint32_t next = mark->first_row; next; next = annotation->next_rows.items[next - 1]) {
        indent_to_source(printer);
        print_row(printer, &annotation->figures->rows.items[next - 1]);
    }
    for (uint32_t id = mark->first_shown; id != NO_ID && !annotation->figures->has_stacks;) {
        const struct listed_function *function = &annotation->functions.items[id];
        indent_to_source(printer);
        print_total(printer, function->name, function->sums);
        id = function->next_shown_there;
    }
}

static void print_line(struct printer *printer, const struct listed_line *line)
{
    const struct annotation *annotation = printer->annotation;
    const struct mark *mark = line->mark;
    if (mark)
        print_functions(printer, mark);

    const struct amount *sums = mark ? mark->sums : NULL;
    int heat = heat_of(annotation, sums);
    print_gutter(printer, sums, heat_styles[heat]);
    buf_printf(&printer->text, " %c ", sums ? placement_letter(mark->placement) : ' ');
    if (printer->costs_width) {
        paint(printer, FAINT);
        add_line_costs(&printer->text, annotation, mark);
        paint(printer, SUM);
    }
    buf_printf(&printer->text, "%*u |", printer->number_width, line->number);
    paint(printer, FAINT);
    struct span text = span_without_newline(line->text);
    buf_fill(&printer->text, ' ', text.len > 0);
    buf_add(&printer->text, text);
    end_line(printer, heat >= HOTTEST - 1 ? BOLD : NULL);
}

static void print_cold(struct printer *printer, const struct stretch *stretch)
{
    struct amount *sums = stretch_sums(printer->annotation, stretch);
    print_gutter(printer, sums, FAINT);
    free(sums);
    buf_printf(&printer->text, "   %*s : lines %u to %u",
               printer->costs_width + printer->number_width, "...", stretch->first, stretch->last);
    end_line(printer, FAINT);
}

static void print_lines(struct printer *printer, const struct source_file *file)
{
    /* The source starts at a tab stop, so that its own tabs line up.  */
    add_line_costs(&printer->text, printer->annotation, NULL);
    printer->costs_width = (int)printer->text.len;
    printer->text.len = 0;
    size_t around =
        gutter_width(printer->annotation) + (size_t)printer->costs_width + strlen(" f  | ");
    size_t digits = (size_t)digits_of(file->source.line_count);
    printer->number_width = (int)(digits > strlen("...") ? digits : strlen("..."));
    if (span_find(buf_span(&file->source.bytes), '\t'))
        while ((around + (size_t)printer->number_width) % TAB_STOP)
            printer->number_width++;

    print_titles(printer);
    struct listing listing = listing_of(printer->annotation, file, printer->view);
    ARRAY_EACH (stretch, listing.stretches) {
        struct listed_line line;
        if (stretch->is_cold)
            print_cold(printer, stretch);
        while (!stretch->is_cold && stretch_take_line(stretch, &line))
            print_line(printer, &line);
    }
    ARRAY_FREE(listing.stretches);
}

static void print_unplaced_category(struct printer *printer, uint32_t category)
{
    const struct annotation *annotation = printer->annotation;
    double threshold = printer->view->whole_files ? 0 : printer->view->threshold;
    print_gutter(printer, NULL, NULL);
    buf_add_string(&printer->text, "  ");
    paint(printer, NULL);
    print_total(printer, annotation->categories.items[category].name,
                annotation->categories.items[category].unplaced);

    struct amount *cold = xcalloc(annotation->events.count, sizeof *cold);
    uint32_t cold_count = 0;
    ARRAY_EACH (function, annotation->functions) {
        if (function->category != category || !function->unplaced)
            continue;
        if (!sums_reach(annotation, function->unplaced, threshold)) {
            sums_add(annotation, cold, function->unplaced);
            cold_count++;
            continue;
        }
        print_gutter(printer, function->unplaced,
                     heat_styles[heat_of(annotation, function->unplaced)]);
        buf_printf(&printer->text, "     %.*s", SPAN_ARG(function->label));
        paint(printer, NULL);
        if (function->why_unplaced != NO_PLACE)
            buf_printf(&printer->text, ", %s", placement_phrase(function->why_unplaced));
        end_line(printer, function->why_unplaced == NO_PLACE ? NULL : FAINT);
    }
    if (cold_count) {
        print_gutter(printer, cold, FAINT);
        buf_printf(&printer->text, "     ... %u colder function%s", cold_count,
                   cold_count == 1 ? "" : "s");
        end_line(printer, FAINT);
    }
    free(cold);
}

static void print_unplaced(struct printer *printer)
{
    const struct annotation *annotation = printer->annotation;
    if (!sums_reach(annotation, annotation->unplaced, 0))
        return;
    print_heading(printer, SPAN("No source"), annotation->unplaced);
    end_line(printer, NULL);
    print_titles(printer);
    for (uint32_t id = 0; id < annotation->categories.count; id++)
        if (sums_reach(annotation, annotation->categories.items[id].unplaced, 0))
            print_unplaced_category(printer, id);
}

static void print_summary(struct printer *printer)
{
    const struct annotation *annotation = printer->annotation;
    buf_add_string(&printer->text, "Total: ");
    add_figures(&printer->text, annotation, annotation->total);
    if (annotation->events.count == 1 && !span_is(annotation->events.items->name, "samples"))
        buf_printf(&printer->text, " of %.*s", SPAN_ARG(annotation->events.items->name));
    if (annotation->focused_percent > 0)
        buf_printf(&printer->text, "; --focus left %.2f%% of the profile",
                   annotation->focused_percent);
    end_line(printer, BOLD);
    for (enum placement each = ON_LINE; each <= PAST_THE_END; each++) {
        if (!sums_reach(annotation, annotation->by_placement[each], 0))
            continue;
        buf_printf(&printer->text, "  %s: ", placement_phrase(each));
        add_figures(&printer->text, annotation, annotation->by_placement[each]);
        if (placement_letter(each) != ' ')
            buf_printf(&printer->text, ", marked %c", placement_letter(each));
        end_line(printer, NULL);
    }
}

/* Nothing says where their lines are now.  */
static void print_vanished(struct printer *printer)
{
    const struct figures *figures = printer->annotation->figures;
    double threshold = printer->view->whole_files ? 0 : printer->view->threshold;
    ARRAY_EACH (id, figures->order) {
        const struct figure_row *row = &figures->rows.items[*id];
        const struct cost now = row->costs[CURRENT][TOTAL], then = row->costs[BASE][TOTAL];
        if (!row->file.len || annotation_function_of_row(printer->annotation, *id) ||
            !figures_reach(figures, now, then, threshold))
            continue;
        buf_add_string(&printer->text, "  only in the base: ");
        add_row_label(&printer->text, row);
        buf_add_string(&printer->text, ", ");
        add_change(&printer->text, figures, now.weight, then.weight);
        buf_fill(&printer->text, '~', figures_is_noise(figures, now, then));
        end_line(printer, NULL);
    }
}

static void print_legend(struct printer *printer)
{
    const struct figures *figures = printer->annotation->figures;
    if (figures->has_stacks) {
        buf_add_string(&printer->text, "In brackets: the total of a line that makes a call.");
        end_line(printer, NULL);
        buf_printf(&printer->text, "Charged: to the innermost function that is mine.  Mine: %.*s.",
                   SPAN_ARG(printer->annotation->mine_rule));
        end_line(printer, NULL);
        figures_advise_on_stacks(figures, &printer->text);
    }
    if (printer->text.len)
        end_line(printer, WARNING);
    if (figures_compare(figures)) {
        buf_add_string(&printer->text, "Change from the base: ");
        add_change(&printer->text, figures, figures->total[CURRENT].weight,
                   figures->total[BASE].weight);
        buf_add_string(&printer->text, " in all.  Each line has its own, with ~ for noise.");
        end_line(printer, NULL);
        print_vanished(printer);
    }
}

static void print_all(struct printer *printer, bool with_lines)
{
    print_summary(printer);
    if (with_lines)
        print_legend(printer);
    ARRAY_EACH (file, printer->annotation->files) {
        print_heading(printer, span_of(file->source.path), file->sums);
        if (file->is_newer)
            buf_add_string(&printer->text, "  changed since the build");
        end_line(printer, file->is_newer ? WARNING : NULL);
        if (with_lines)
            print_lines(printer, file);
    }
    print_unplaced(printer);
    buf_free(&printer->text);
}

void write_source(const struct annotation *annotation, const struct view *view, struct writer *out)
{
    print_all(&(struct printer){.annotation = annotation, .view = view, .out = out}, true);
}

void write_overview(const struct annotation *annotation, const struct view *view,
                    struct writer *out)
{
    print_all(&(struct printer){.annotation = annotation, .view = view, .out = out}, false);
}

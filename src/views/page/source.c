/* The source files, with their gutters, heat and folds.  */
#include "views/page/page.h"
#include "views/phrases.h"

#include <libiberty.h>

/* A long cold stretch is folded in pieces, so that a link into it opens only one.  */
enum { FOLD_LINES = 40, TOTAL_WIDTH = PERCENT_WIDTH + 1 };
/* Past this many lines, those of a fold are in a <noscript>.  A browser that runs the script takes
   that as one text, which is far quicker, and the script unpacks it when it is needed.  */
enum { MOST_PLAIN_LINES = 5000 };

struct source_writer {
    struct page *page;
    double *hottest;    /* the percentage of the hottest line, in each event */
    double most_change; /* of any line */
    int change_width;   /* 0 without a base */
    size_t file;        /* from 1 */
    size_t lines;       /* written so far */
};

static const struct cost *costs_of(const struct mark *mark)
{
    return mark->is_call ? mark->total : mark->self;
}

static double change_of(const struct mark *mark)
{
    double change = (double)costs_of(mark)[CURRENT].weight - (double)costs_of(mark)[BASE].weight;
    return change < 0 ? -change : change;
}

static void measure(struct source_writer *writer)
{
    struct page *page = writer->page;
    ARRAY_EACH (file, page->annotation->files) {
        ARRAY_EACH (mark, file->marks) {
            for (size_t i = 0; mark->sums && i < page->annotation->events.count; i++)
                if (mark->sums[i].percent > writer->hottest[i])
                    writer->hottest[i] = mark->sums[i].percent;
            if (!figures_compare(page->figures))
                continue;
            if (change_of(mark) > writer->most_change)
                writer->most_change = change_of(mark);
            add_change(&page->text, page->figures, costs_of(mark)[CURRENT].weight,
                       costs_of(mark)[BASE].weight);
            if ((int)page->text.len + 3 > writer->change_width)
                writer->change_width = (int)page->text.len + 3;
            page->text.len = 0;
        }
    }
    if (figures_compare(page->figures) && writer->change_width < (int)strlen(" Change"))
        writer->change_width = strlen(" Change");
}

/* With a base, a line's colour in the first event is that of its change.  */
static void add_heat(struct source_writer *writer, const struct mark *mark, size_t event)
{
    struct page *page = writer->page;
    const struct cost *costs = costs_of(mark);
    if (event || !figures_compare(page->figures)) {
        const struct amount *own = mark->sums ? &mark->sums[event] : NULL;
        buf_printf(page->out, "h%d",
                   own && (own->count || own->weight)
                       ? heat_beside(own->percent, writer->hottest[event])
                       : 0);
    } else if (figures_is_noise(page->figures, costs[CURRENT], costs[BASE])) {
        buf_add_string(page->out, "h0");
    } else {
        buf_printf(page->out, "%s%d", page_change_class(page, costs[CURRENT], costs[BASE]),
                   heat_beside(change_of(mark), writer->most_change));
    }
}

static void add_line_figures(struct source_writer *writer, const struct mark *mark)
{
    struct page *page = writer->page;
    const struct cost *costs = costs_of(mark);
    buf_add_string(page->out, "<b>");
    add_gutter(page->out, page->annotation, mark->sums);
    buf_printf(page->out, " %c", mark->sums ? placement_letter(mark->placement) : ' ');
    if (mark->is_call) {
        double percent = figures_percent(page->figures, CURRENT, mark->total[CURRENT].weight);
        int heat = figures_compare(page->figures) ? 0 : heat_beside(percent, 100);
        buf_printf(page->out, "<span class=\"total t%d\">%*.2f%%</span>", heat, TOTAL_WIDTH - 1,
                   percent);
    } else if (page->figures->has_stacks) {
        buf_fill(page->out, ' ', TOTAL_WIDTH);
    }
    if (figures_compare(page->figures) && (costs[CURRENT].weight || costs[BASE].weight)) {
        add_change(&page->text, page->figures, costs[CURRENT].weight, costs[BASE].weight);
        buf_fill(page->out, ' ', (size_t)writer->change_width - 2 - page->text.len);
        buf_printf(page->out, "<span class=\"change %s\">",
                   page_change_class(page, costs[CURRENT], costs[BASE]));
        page_add_text(page, "%t</span>");
    }
    buf_add_string(page->out, "</b>");
}

static void add_headings(struct page *page, const struct mark *mark)
{
    const struct annotation *annotation = page->annotation;
    const struct figures *figures = page->figures;
    for (uint32_t next = mark->first_row; next; next = annotation->next_rows.items[next - 1]) {
        const struct figure_row *row = &figures->rows.items[next - 1];
        const struct cost *costs = row->costs[CURRENT];
        page_add(page, "<h4>%t <span>", row->name);
        if (row->is_mine)
            buf_printf(page->out, "charged %.2f%%, ",
                       figures_percent(figures, CURRENT, costs[CHARGED].weight));
        buf_printf(page->out, "self %.2f%%, total %.2f%%</span></h4>\n",
                   figures_percent(figures, CURRENT, costs[SELF].weight),
                   figures_percent(figures, CURRENT, costs[TOTAL].weight));
    }
    for (uint32_t id = mark->first_shown; id != NO_ID && !figures->has_stacks;) {
        const struct listed_function *function = &annotation->functions.items[id];
        page_add(page, "<h4>%t ", function->name);
        page_add_figures(page, "<span>%t</span></h4>\n", function->sums);
        id = function->next_shown_there;
    }
}

static void add_line(struct source_writer *writer, const struct listed_line *line)
{
    struct page *page = writer->page;
    const struct annotation *annotation = page->annotation;
    const struct mark *mark = line->mark;
    if (mark)
        add_headings(page, mark);
    buf_printf(page->out, "<p id=\"f%zu-%u\"", writer->file, line->number);
    if (mark) {
        buf_add_string(page->out, " class=\"");
        add_heat(writer, mark, 0);
        for (size_t i = 0; annotation->events.count > 1 && i < annotation->events.count; i++) {
            buf_add_string(page->out, i ? " " : "\" data-heat=\"");
            add_heat(writer, mark, i);
        }
        buf_add_string(page->out, "\">");
        if (mark->sums || mark->is_call || mark->self[BASE].weight)
            add_line_figures(writer, mark);
    } else {
        buf_add_char(page->out, '>');
    }
    buf_printf(page->out, "<a href=\"#f%zu-%u\" tabindex=\"-1\">%u</a>", writer->file, line->number,
               line->number);
    page_add(page, "<code>%t</code></p>\n", span_without_newline(line->text));
    writer->lines++;
    writer_drain(page->writer);
}

/* For the lines of STRETCH up to LAST.  */
static void open_fold(struct source_writer *writer, struct stretch stretch, uint32_t last)
{
    struct page *page = writer->page;
    while (stretch.mark_count && stretch.marks[stretch.mark_count - 1].line > last)
        stretch.mark_count--;
    struct amount *sums = stretch_sums(page->annotation, &stretch);
    buf_printf(page->out, "<details id=\"f%zu-%u-%u\"><summary><b>", writer->file, stretch.first,
               last);
    add_gutter(page->out, page->annotation, sums);
    buf_printf(page->out, "</b><span>lines %u to %u</span></summary>\n", stretch.first, last);
    free(sums);
}

static void add_lines(struct source_writer *writer, struct stretch *stretch, uint32_t last)
{
    for (struct listed_line line; stretch->first <= last && stretch_take_line(stretch, &line);)
        add_line(writer, &line);
}

static void add_piece(struct source_writer *writer, struct stretch *stretch, uint32_t last)
{
    bool is_packed = writer->lines > MOST_PLAIN_LINES;
    open_fold(writer, *stretch, last);
    buf_add_string(writer->page->out, is_packed ? "<noscript>" : "");
    add_lines(writer, stretch, last);
    buf_add_string(writer->page->out, is_packed ? "</noscript></details>\n" : "</details>\n");
}

static void add_fold(struct source_writer *writer, struct stretch *stretch)
{
    const uint32_t longest = FOLD_LINES * 3 / 2;
    bool has_pieces = stretch->last - stretch->first >= longest;
    if (has_pieces)
        open_fold(writer, *stretch, stretch->last);
    while (stretch->last - stretch->first >= longest)
        add_piece(writer, stretch, stretch->first + FOLD_LINES - 1);
    add_piece(writer, stretch, stretch->last);
    buf_add_string(writer->page->out, has_pieces ? "</details>\n" : "");
}

static void add_titles(struct source_writer *writer)
{
    struct page *page = writer->page;
    if (page->annotation->events.count > 1)
        add_gutter_titles(&page->text, page->annotation);
    else if (page->figures->has_stacks || figures_compare(page->figures))
        buf_printf(&page->text, "%*s", (int)gutter_width(page->annotation), "Self");
    else
        return;
    buf_add_string(&page->text, "  ");
    if (page->figures->has_stacks)
        buf_printf(&page->text, "%*s", TOTAL_WIDTH, "Total");
    if (figures_compare(page->figures))
        buf_printf(&page->text, "%*s", writer->change_width, "Change");
    page_add_text(page, "<p class=\"titles\"><b>%t</b></p>\n");
}

static void add_file(struct source_writer *writer, const struct source_file *file)
{
    struct page *page = writer->page;
    struct listing listing = listing_of(page->annotation, file, page->view);
    size_t height = 0;
    ARRAY_EACH (stretch, listing.stretches)
        height += stretch->is_cold ? 1 : stretch->last - stretch->first + 1;
    buf_printf(page->out,
               "<article id=\"f%zu\" style=\"--gutter:%zuch;--digits:%dch;--height:%zu\">\n",
               writer->file,
               gutter_width(page->annotation) + strlen(" f") + (size_t)writer->change_width +
                   (page->figures->has_stacks ? TOTAL_WIDTH : 0),
               digits_of(file->source.line_count), height);
    page_add(page, "<h3>%t ", span_of(file->source.path));
    page_add_figures(page, "<span>%t</span>", file->sums);
    buf_printf(page->out, "%s</h3>\n<div class=\"lines\">\n",
               file->is_newer ? " <em>changed since the build</em>" : "");
    add_titles(writer);
    ARRAY_EACH (stretch, listing.stretches) {
        if (stretch->is_cold)
            add_fold(writer, stretch);
        else
            add_lines(writer, stretch, stretch->last);
    }
    ARRAY_FREE(listing.stretches);
    buf_add_string(page->out, "</div>\n</article>\n");
}

void page_add_files(struct page *page)
{
    struct source_writer writer = {
        page, .hottest = xcalloc(page->annotation->events.count, sizeof(double))};
    measure(&writer);
    ARRAY_EACH (file, page->annotation->files) {
        writer.file++;
        add_file(&writer, file);
    }
    free(writer.hottest);
}

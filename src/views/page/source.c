/* The source files, with their gutters, heat and folds.  */
#include "views/page/page.h"

/* A long cold passage is folded in pieces, so that a link into it opens only one.  */
enum { FOLD_LINES = 40, TOTAL_WIDTH = PERCENT_WIDTH + 1 };
/* Past this many lines, those of a fold are in a <noscript>.  A browser that runs the script takes
   that as one text, which is far quicker, and the script unpacks it when it is needed.  */
enum { MOST_PLAIN_LINES = 5000 };

struct source_writer {
    struct page *page;
    uint64_t most_change; /* of any line */
    int change_width;     /* 0 without a base */
    size_t file;          /* from 1 */
    size_t lines;         /* written so far */
};

static uint64_t longest_time(const struct figures *figures)
{
    uint64_t longest = 0;
    ARRAY_EACH (event, figures->events)
        longest = event->total.weight > longest ? event->total.weight : longest;
    return longest;
}

size_t page_gutter_width(const struct page *page, const struct event *event)
{
    if (!page->shows_one_event)
        return event_width(event);
    /* Room for "999 MB" or "9.9 ms", or for the time of every thread, idle or not.  */
    struct buf text = {0};
    if (event_is_clock(event))
        add_weight(&text, page->figures, page->figures->dropped_idle + longest_time(page->figures));
    size_t width = text.len > strlen("999 MB") ? text.len : strlen("999 MB");
    buf_free(&text);
    return 1 + width + 1 + PERCENT_WIDTH;
}

static size_t self_width(const struct page *page)
{
    return page->shows_one_event ? page_gutter_width(page, page->figures->events.items)
                                 : gutter_width(page->figures);
}

static void add_self(struct page *page, const struct amount *sums)
{
    if (!page->shows_one_event) {
        add_gutter(page->out, page->figures, sums);
        return;
    }
    if (sums->weight) {
        add_weight(&page->text, page->figures, sums->weight);
        buf_printf(&page->text, " %*.2f%%", PERCENT_WIDTH - 1, sums->percent);
    }
    buf_fill(page->out, ' ', self_width(page) - page->text.len);
    page_add_text(page, "%t");
}

static void measure_changes(struct source_writer *writer)
{
    struct page *page = writer->page;
    writer->change_width = strlen(" Change");
    ARRAY_EACH (file, page->annotation->files) {
        ARRAY_EACH (mark, (*file)->marks) {
            uint64_t size = change_size(page->figures, mark_cost(*mark));
            writer->most_change = size > writer->most_change ? size : writer->most_change;
            add_change(&page->text, page->figures, mark_cost(*mark));
            if ((int)page->text.len + 3 > writer->change_width)
                writer->change_width = (int)page->text.len + 3;
            page->text.len = 0;
        }
    }
}

/* With a base, a line's colour in the first event is that of its change.  */
static void add_heat(struct source_writer *writer, const struct mark *mark, size_t event)
{
    struct page *page = writer->page;
    const struct amount *cost = mark_cost(mark);
    if (event || !figures_compare(page->figures))
        buf_printf(page->out, "h%d", heat_of(page->annotation, mark->self, event));
    else if (change_of(page->figures, cost) == CHANGE_NOISE)
        buf_add_string(page->out, "h0");
    else
        buf_printf(
            page->out, "%s%d", page_change_class(page, cost),
            heat_beside((double)change_size(page->figures, cost), (double)writer->most_change));
}

static void add_line_figures(struct source_writer *writer, const struct mark *mark)
{
    struct page *page = writer->page;
    const struct amount *cost = mark_cost(mark);
    buf_add_string(page->out, "<b>");
    add_self(page, mark->self);
    buf_printf(page->out, " %c", mark_letter(mark));
    if (mark->is_call) {
        double percent = figures_percent(page->figures, mark->total->weight);
        int heat = figures_compare(page->figures) ? 0 : heat_beside(percent, 100);
        page_add_figure(page, &page->text, mark->total->weight, percent);
        buf_printf(page->out, "<span class=\"total t%d\">%*s</span>", heat, TOTAL_WIDTH,
                   buf_string(&page->text));
        page->text.len = 0;
    } else if (page->figures->has_stacks) {
        buf_fill(page->out, ' ', TOTAL_WIDTH);
    }
    if (figures_compare(page->figures) && !mark->has_no_match &&
        either_side_reaches(page->figures, cost, 0)) {
        add_change(&page->text, page->figures, cost);
        buf_fill(page->out, ' ', (size_t)writer->change_width - 2 - page->text.len);
        buf_printf(page->out, "<span class=\"change %s\" title=\"%s", page_change_class(page, cost),
                   buf_string(&page->text));
        add_margin(page->out, page->figures, cost);
        page_add_text(page, "\">%t</span>");
    }
    buf_add_string(page->out, "</b>");
}

static void add_heading(struct page *page, const struct figure_row *row)
{
    const struct figures *figures = page->figures;
    buf_printf(page->out, "<h4 data-row=\"%td\">", row - figures->rows.items);
    page_add(page, "%t <span>", row->name);
    for (enum figure figure = row->is_mine ? CHARGED : SELF;
         figures->has_stacks && figure < FIGURE_COUNT; figure++) {
        uint64_t weight = row->sums[figure]->weight;
        buf_printf(&page->text, "%s%s ", page->text.len ? ", " : "", figure_names[figure]);
        page_add_figure(page, &page->text, weight, figures_percent(figures, weight));
    }
    if (!figures->has_stacks)
        add_sums(&page->text, figures, row->sums[SELF]);
    page_add_text(page, "%t</span>");
    if (figures_compare(figures)) {
        page_add_change(page, row->sums[row->is_mine ? figures->sort : SELF]);
        page_add_badges(page, row);
    }
    buf_add_string(page->out, "</h4>\n");
}

static void add_line(struct source_writer *writer, const struct listed_line *line)
{
    struct page *page = writer->page;
    const struct mark *mark = line->mark;
    for (const struct listed_function *each = mark ? mark->functions : NULL; each;
         each = each->next_at_mark)
        add_heading(page, each->row);
    buf_printf(page->out, "<p id=\"f%zu-%u\"", writer->file, line->number);
    if (mark) {
        buf_add_string(page->out, " class=\"");
        add_heat(writer, mark, 0);
        for (size_t i = 0; page->figures->events.count > 1 && i < page->figures->events.count;
             i++) {
            buf_add_string(page->out, i ? " " : "\" data-heat=\"");
            add_heat(writer, mark, i);
        }
        if (mark_letter(mark) != ' ')
            buf_printf(page->out, "\" data-letter=\"%c", mark_letter(mark));
        buf_add_string(page->out, "\">");
        if (mark->hottest || mark->is_call || sums_base(page->figures, mark->self).weight)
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
static void open_fold(struct source_writer *writer, struct passage passage, uint32_t last)
{
    struct page *page = writer->page;
    while (passage.mark_count && passage.marks[passage.mark_count - 1]->line > last)
        passage.mark_count--;
    buf_printf(page->out, "<details id=\"f%zu-%u-%u\"><summary><b>", writer->file, passage.first,
               last);
    add_self(page, passage_sums(page->figures, &passage));
    buf_printf(page->out, "</b><span>lines %u to %u</span></summary>\n", passage.first, last);
}

static void add_lines(struct source_writer *writer, struct passage *passage, uint32_t last)
{
    for (struct listed_line line; passage->first <= last && passage_take_line(passage, &line);)
        add_line(writer, &line);
}

static void add_piece(struct source_writer *writer, struct passage *passage, uint32_t last)
{
    bool is_packed = writer->lines > MOST_PLAIN_LINES;
    open_fold(writer, *passage, last);
    buf_add_string(writer->page->out, is_packed ? "<noscript>" : "");
    add_lines(writer, passage, last);
    buf_add_string(writer->page->out, is_packed ? "</noscript></details>\n" : "</details>\n");
}

static void add_fold(struct source_writer *writer, struct passage *passage)
{
    const uint32_t longest = FOLD_LINES * 3 / 2;
    bool has_pieces = passage->last - passage->first >= longest;
    if (has_pieces)
        open_fold(writer, *passage, passage->last);
    while (passage->last - passage->first >= longest)
        add_piece(writer, passage, passage->first + FOLD_LINES - 1);
    add_piece(writer, passage, passage->last);
    buf_add_string(writer->page->out, has_pieces ? "</details>\n" : "");
}

static void add_titles(struct source_writer *writer)
{
    struct page *page = writer->page;
    if (page->figures->events.count > 1 && !page->shows_one_event)
        add_gutter_titles(&page->text, page->figures);
    else if (page->figures->has_stacks || figures_compare(page->figures))
        buf_printf(&page->text, "%*s", (int)self_width(page), "Self");
    else
        return;
    buf_add_string(&page->text, "  ");
    if (page->figures->has_stacks)
        buf_printf(&page->text, "%*s", TOTAL_WIDTH, "Total");
    if (figures_compare(page->figures))
        buf_printf(&page->text, "%*s", writer->change_width, "Change");
    page_add_text(page, "<p class=\"titles\"><b title=\"Self is what the line did itself. Total is "
                        "that and all that it called.\">%t</b></p>\n");
}

static void add_file(struct source_writer *writer, const struct source_file *file)
{
    struct page *page = writer->page;
    struct listing listing = listing_of(page->figures, file, page->view);
    size_t height = 0;
    ARRAY_EACH (passage, listing.passages)
        height += passage->is_cold ? 1 : passage->last - passage->first + 1;
    buf_printf(page->out,
               "<article id=\"f%zu\" style=\"--gutter:%zuch;--digits:%dch;--height:%zu\">\n",
               writer->file,
               self_width(page) + strlen(" f") + (size_t)writer->change_width +
                   (page->figures->has_stacks ? TOTAL_WIDTH : 0),
               digits_of(file->source.line_count), height);
    page_add(page, "<h3>%t ", span_of(file->source.path));
    page_add_sums(page, "<span>%t</span>", file->sums);
    if (figures_compare(page->figures))
        page_add_change(page, file->of_functions);
    buf_printf(page->out, "%s</h3>\n<div class=\"lines\">\n",
               file->is_newer ? " <em>changed since the build</em>" : "");
    add_titles(writer);
    ARRAY_EACH (passage, listing.passages) {
        if (passage->is_cold)
            add_fold(writer, passage);
        else
            add_lines(writer, passage, passage->last);
    }
    ARRAY_FREE(listing.passages);
    buf_add_string(page->out, "</div>\n</article>\n");
}

static uint64_t real_change(const struct figures *figures, const struct source_file *file)
{
    return change_of(figures, file->of_functions) == CHANGE_NOISE
               ? 0
               : change_size(figures, file->of_functions);
}

/* With a base, the file whose functions have changed most comes first.  */
static int compare_files(const void *left, const void *right, void *figures)
{
    const struct source_file *a = *(struct source_file *const *)left;
    const struct source_file *b = *(struct source_file *const *)right;
    int order = COMPARE(real_change(figures, b), real_change(figures, a));
    return order ? order : COMPARE(a->number, b->number);
}

void page_add_files(struct page *page)
{
    struct source_writer writer = {.page = page};
    if (figures_compare(page->figures))
        measure_changes(&writer);
    ARRAY(struct source_file *) files = {0};
    ARRAY_EACH (file, page->annotation->files)
        *ARRAY_PUSH(files) = *file;
    ARRAY_SORT_WITH(files, compare_files, page->figures);
    ARRAY_EACH (file, files) {
        writer.file = (*file)->number;
        add_file(&writer, *file);
    }
    ARRAY_FREE(files);
}

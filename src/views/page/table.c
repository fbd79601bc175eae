/* The table of functions, and that of the samples with no source.  */
#include "views/page/page.h"

/* Past this a page is slow to open, so the coldest functions share a row.  */
enum { MOST_ROWS = 5000 };

static const struct {
    const char *title, *meaning;
} columns[FIGURE_COUNT] = {
    [CHARGED] = {"Charged", "the innermost frame that is mine"},
    [SELF] = {"Self", "the innermost frame"},
    [TOTAL] = {"Total", "anywhere on the stack"},
};

static bool has_column(const struct figures *figures, enum figure figure)
{
    return figures->has_stacks || (figures_compare(figures) && figure == SELF);
}

static void add_titles(struct page *page)
{
    for (enum figure figure = CHARGED; figure < FIGURE_COUNT; figure++)
        if (has_column(page->figures, figure))
            buf_printf(page->out,
                       "<th class=\"n\" data-event=\"0\" title=\"%s in which it is %s\">%s</th>",
                       figures_compare(page->figures) ? "The change of the samples" : "The samples",
                       columns[figure].meaning,
                       page->figures->has_stacks ? columns[figure].title : "Change");
    if (!page->figures->has_stacks)
        page_add_event_titles(page);
    for (size_t i = 1; page->figures->has_stacks && i < page->figures->events.count; i++) {
        buf_printf(page->out, "<th class=\"n\" data-event=\"%zu\"", i);
        page_add(page, " title=\"Self, in %t\">%t</th>", page->figures->events.items[i].name);
    }
}

/* Totals overlap, so a row that stands for many has none.  */
static void add_amounts(struct page *page, const struct figure_row *row, bool has_total)
{
    const struct figures *figures = page->figures;
    for (enum figure figure = CHARGED; figure < FIGURE_COUNT; figure++) {
        if (!has_column(figures, figure))
            continue;
        if (figure == TOTAL && !has_total)
            buf_add_string(page->out, "<td></td>");
        else if (figures_compare(figures))
            page_add_change_cell(page, row->sums[figure]);
        else
            page_add_share_cell(page, figures_percent(figures, row->sums[figure]->weight));
    }
    if (!figures->has_stacks)
        page_add_event_cells(page, row->sums[SELF]);
    for (size_t i = 1; figures->has_stacks && i < page->figures->events.count; i++)
        page_add_share_cell(page, row->sums[SELF][i].percent);
}

static void add_rest(struct page *page, size_t shown)
{
    struct figure_row rest = {0};
    for (size_t i = shown; i < page->annotation->order.count; i++)
        row_add(page->figures, &rest, page->annotation->order.items[i]->row);
    buf_add_string(page->out, "<tfoot><tr>");
    add_amounts(page, &rest, false);
    buf_printf(page->out,
               "<td colspan=\"3\">%zu colder functions, which --all lists</td></tr></tfoot>\n",
               page->annotation->order.count - shown);
}

static void open_row(struct page *page, const struct listed_function *function)
{
    buf_printf(page->out, "<tr data-row=\"%td\">", function - page->annotation->functions.items);
}

static size_t rows_shown(const struct page *page)
{
    return page->annotation->order.count > MOST_ROWS && !page->view->whole_files
               ? MOST_ROWS
               : page->annotation->order.count;
}

#define LAST_TITLES                                                                                \
    "<th>Function</th><th>Where</th><th class=\"kind\"><span>Category</span></th></tr></thead>\n"

void page_add_functions(struct page *page)
{
    buf_add_string(page->out,
                   "<section id=\"functions\">\n<div class=\"tools\"><h2>Functions</h2>\n"
                   "<output></output><button class=\"clear\" hidden>Show all</button>\n"
                   "<input type=\"search\" placeholder=\"Filter\" autocomplete=\"off\" "
                   "aria-label=\"Filter the functions\" hidden></div>\n"
                   "<div class=\"scroll\"><table>\n<thead><tr>");
    add_titles(page);
    buf_add_string(page->out, LAST_TITLES "<tbody>\n");
    for (size_t i = 0; i < rows_shown(page); i++) {
        const struct listed_function *function = page->annotation->order.items[i];
        open_row(page, function);
        add_amounts(page, function->row, true);
        page_add_function_cells(page, function, function->row->category);
        buf_add_string(page->out, "</tr>\n");
        writer_drain(page->writer);
    }
    buf_add_string(page->out, "</tbody>\n");
    if (rows_shown(page) < page->annotation->order.count)
        add_rest(page, rows_shown(page));
    buf_add_string(page->out, "</table></div>\n</section>\n");
}

static int compare_unplaced(const void *left, const void *right)
{
    const struct unplaced *a = left, *b = right;
    int order = sums_compare(a->sums, b->sums);
    return order ? order : span_compare(a->function->label, b->function->label);
}

/* If this is only part of the function's self, the whole is given too.  */
static void add_unplaced_row(struct page *page, const struct unplaced *unplaced)
{
    const struct amount *self = unplaced->function->row->sums[SELF];
    open_row(page, unplaced->function);
    page_add_event_cells(page, unplaced->sums);
    page_add_function_cells(page, unplaced->function, unplaced->category);
    bool is_part = false;
    for (size_t i = 0; i < page->figures->events.count; i++)
        is_part |= unplaced->sums[i].weight != self[i].weight;
    if (is_part)
        page_add_sums(page, "<td class=\"place\">of %t; the rest is on lines</td>", self);
    buf_add_string(page->out, "</tr>\n");
}

void page_add_unplaced(struct page *page)
{
    enum { MOST_UNPLACED = 100 };
    ARRAY(struct unplaced) list = {0};
    ARRAY_EACH (unplaced, page->annotation->unplaced)
        *ARRAY_PUSH(list) = *unplaced;
    if (!list.count)
        return;
    ARRAY_SORT(list, compare_unplaced);
    page_add_sums(page,
                  "<article id=\"unplaced\">\n<h3>No source <span>%t</span></h3>\n"
                  "<div class=\"wide\"><table>\n<thead><tr>",
                  page->annotation->unplaced_sums);
    page_add_event_titles(page);
    buf_add_string(page->out, LAST_TITLES "<tbody>\n");
    struct amount *rest = sums_new(page->figures);
    for (size_t i = 0; i < list.count; i++) {
        if (i < MOST_UNPLACED)
            add_unplaced_row(page, &list.items[i]);
        else
            sums_add(page->figures, rest, list.items[i].sums);
    }
    if (list.count > MOST_UNPLACED) {
        buf_add_string(page->out, "<tr>");
        page_add_event_cells(page, rest);
        buf_printf(page->out, "<td colspan=\"3\">%zu colder functions</td></tr>\n",
                   list.count - MOST_UNPLACED);
    }
    buf_add_string(page->out, "</tbody>\n</table></div>\n</article>\n");
    ARRAY_FREE(list);
}

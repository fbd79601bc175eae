/* The table of functions, and that of the samples with no source.  */
#include "views/page/page.h"
#include "views/phrases.h"

#include <inttypes.h>
#include <libiberty.h>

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
    for (size_t i = 1; page->figures->has_stacks && i < page->annotation->events.count; i++) {
        buf_printf(page->out, "<th class=\"n\" data-event=\"%zu\"", i);
        page_add(page, " title=\"Self, in %t\">%t</th>", page->annotation->events.items[i].name);
    }
}

static void add_change_cell(struct page *page, struct cost current, struct cost base)
{
    if (!current.weight && !base.weight) {
        buf_add_string(page->out, "<td class=\"n\" style=\"--p:0\"></td>");
        return;
    }
    buf_printf(page->out, "<td class=\"n\" style=\"--p:%" PRIu64 "\"><b class=\"change %s\">",
               current.weight > base.weight ? current.weight - base.weight
                                            : base.weight - current.weight,
               page_change_class(page, current, base));
    add_change(page->out, page->figures, current.weight, base.weight);
    buf_add_string(page->out, "</b><small>");
    add_weight(&page->text, page->figures, base.weight);
    page->text.len = strcspn(buf_string(&page->text), " "); /* the unit is said once */
    page_add_text(page, "%t &rarr; ");
    add_weight(page->out, page->figures, current.weight);
    buf_add_string(page->out, "</small></td>");
}

/* Totals overlap, so a row that stands for many has none.  */
static void add_amounts(struct page *page, const struct figure_row *row, const struct amount *self,
                        bool has_total)
{
    const struct figures *figures = page->figures;
    for (enum figure figure = CHARGED; figure < FIGURE_COUNT; figure++) {
        if (!has_column(figures, figure))
            continue;
        if (figure == TOTAL && !has_total)
            buf_add_string(page->out, "<td></td>");
        else if (figures_compare(figures))
            add_change_cell(page, row->costs[CURRENT][figure], row->costs[BASE][figure]);
        else
            page_add_share_cell(
                page, figures_percent(figures, CURRENT, row->costs[CURRENT][figure].weight));
    }
    if (!figures->has_stacks)
        page_add_event_cells(page, self);
    for (size_t i = 1; figures->has_stacks && i < page->annotation->events.count; i++)
        page_add_share_cell(page, self[i].percent);
}

static const struct figure_row *figures_of(const struct page *page, uint32_t id)
{
    static const struct figure_row none;
    return id < page->figures->rows.count ? &page->figures->rows.items[id] : &none;
}

static void add_rest(struct page *page, size_t shown)
{
    struct amount *self = xcalloc(page->annotation->events.count, sizeof *self);
    struct figure_row rest = {0};
    for (size_t i = shown; i < page->order.count; i++) {
        uint32_t id = page->order.items[i];
        sums_add(page->annotation, self, page->rows.items[id].self);
        for (enum side side = CURRENT; side < SIDE_COUNT; side++) {
            for (enum figure figure = CHARGED; figure < TOTAL; figure++) {
                struct cost cost = figures_of(page, id)->costs[side][figure];
                cost_add(&rest.costs[side][figure], &(struct amount){cost.count, cost.weight, 0});
            }
        }
    }
    buf_add_string(page->out, "<tfoot><tr>");
    add_amounts(page, &rest, self, false);
    buf_printf(page->out,
               "<td colspan=\"3\">%zu colder functions, which --all lists</td></tr></tfoot>\n",
               page->order.count - shown);
    free(self);
}

static size_t rows_shown(const struct page *page)
{
    return page->order.count > MOST_ROWS && !page->view->whole_files ? MOST_ROWS
                                                                     : page->order.count;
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
        uint32_t id = page->order.items[i];
        buf_printf(page->out, "<tr data-row=\"%u\">", id);
        add_amounts(page, figures_of(page, id), page->rows.items[id].self, true);
        page_add_row_cells(page, id);
        buf_add_string(page->out, "</tr>\n");
        writer_drain(page->writer);
    }
    buf_add_string(page->out, "</tbody>\n");
    if (rows_shown(page) < page->order.count)
        add_rest(page, rows_shown(page));
    buf_add_string(page->out, "</table></div>\n</section>\n");
}

static int compare_unplaced(const void *left, const void *right, void *context)
{
    const struct page_row *rows = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = sums_compare(rows[a].unplaced, rows[b].unplaced);
    return order ? order : span_compare(rows[a].label, rows[b].label);
}

/* A function may have lines for some of its samples.  Then the table's figure is given too.  */
static void add_unplaced_row(struct page *page, uint32_t id)
{
    const struct page_row *row = &page->rows.items[id];
    buf_printf(page->out, "<tr data-row=\"%u\">", id);
    page_add_event_cells(page, row->unplaced);
    page_add_row_cells(page, id);
    bool is_part = false;
    for (size_t i = 0; i < page->annotation->events.count; i++)
        is_part |= row->unplaced[i].weight != row->self[i].weight;
    if (is_part)
        page_add_figures(page, "<td class=\"place\">of %t; the rest is on lines</td>", row->self);
    buf_add_string(page->out, "</tr>\n");
}

void page_add_unplaced(struct page *page)
{
    enum { MOST_UNPLACED = 100 };
    const struct annotation *annotation = page->annotation;
    ARRAY(uint32_t) ids = {0};
    for (uint32_t id = 0; id < page->rows.count; id++)
        if (sums_reach(annotation, page->rows.items[id].unplaced, 0))
            *ARRAY_PUSH(ids) = id;
    if (!ids.count)
        return;
    qsort_r(ids.items, ids.count, sizeof *ids.items, compare_unplaced, page->rows.items);
    page_add_figures(page,
                     "<article id=\"unplaced\">\n<h3>No source <span>%t</span></h3>\n"
                     "<div class=\"wide\"><table>\n<thead><tr>",
                     annotation->unplaced);
    page_add_event_titles(page);
    buf_add_string(page->out, LAST_TITLES "<tbody>\n");
    struct amount *rest = xcalloc(annotation->events.count, sizeof *rest);
    for (size_t i = 0; i < ids.count; i++) {
        if (i < MOST_UNPLACED)
            add_unplaced_row(page, ids.items[i]);
        else
            sums_add(annotation, rest, page->rows.items[ids.items[i]].unplaced);
    }
    if (ids.count > MOST_UNPLACED) {
        buf_add_string(page->out, "<tr>");
        page_add_event_cells(page, rest);
        buf_printf(page->out, "<td colspan=\"3\">%zu colder functions</td></tr>\n",
                   ids.count - MOST_UNPLACED);
    }
    buf_add_string(page->out, "</tbody>\n</table></div>\n</article>\n");
    free(rest);
    ARRAY_FREE(ids);
}

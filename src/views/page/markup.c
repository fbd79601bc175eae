/* The pieces of markup that several parts of the page have.  */
#include "base/text.h"
#include "builds/image_name.h"
#include "views/page/page.h"

void page_add(struct page *page, const char *pattern, struct span text)
{
    for (const char *at; (at = strstr(pattern, "%t")); pattern = at + 2) {
        buf_add(page->out, span_between(pattern, at));
        add_markup(page->out, text);
    }
    buf_add_string(page->out, pattern);
}

void page_add_text(struct page *page, const char *pattern)
{
    page_add(page, pattern, buf_span(&page->text));
    page->text.len = 0;
}

void page_add_sums(struct page *page, const char *pattern, const struct amount *sums)
{
    if (page->shows_one_event) {
        buf_printf(&page->text, "%.2f%% (", sums->percent);
        add_weight(&page->text, page->figures, sums->weight);
        buf_add_char(&page->text, ')');
    } else {
        add_sums(&page->text, page->figures, sums);
    }
    page_add_text(page, pattern);
}

bool page_shows_sums(const struct page *page, const struct amount *sums)
{
    bool has_all = !page->shows_one_event || page_shows_bytes(page);
    return sums->weight || sums_base(page->figures, sums).weight ||
           (has_all && sums_reach(page->figures, sums, 0));
}

bool page_shows_bytes(const struct page *page)
{
    return page->shows_one_event && event_is_bytes(figures_event(page->figures));
}

void page_add_figure(const struct page *page, struct buf *out, uint64_t weight, double percent)
{
    if (page_shows_bytes(page))
        add_bytes(out, weight);
    else
        buf_printf(out, "%.2f%%", percent);
}

void page_add_function_cells(struct page *page, const struct listed_function *function,
                             const struct category *category)
{
    const struct figure_row *row = function->row;
    struct file_line at = *function->hottest;
    page_add(page, "<td class=\"name\" title=\"%t\">", function->label);
    if (at.file)
        buf_printf(page->out, "<a href=\"#f%u-%u\">", at.file->number, at.line);
    page_add(page, at.file ? "%t</a>" : "%t", row->name);
    page_add_badges(page, row);
    page_add(page, "</td><td class=\"place\">%t",
             row->file.len   ? span_basename(row->file)
             : row->function ? image_file_name(row->function->image)
                             : NO_TEXT);
    /* The line of a function that is gone is the base's.  */
    uint32_t line = row->function ? row->line : function->definition.line;
    if (row->file.len && line)
        buf_printf(page->out, ":%u", line);
    buf_printf(page->out, "</td><td class=\"category c%u\"", page->colors.items[category->rank]);
    page_add(page, " title=\"%t\"><span>%t</span></td>", category->name);
}

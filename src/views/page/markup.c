/* The pieces of markup that several parts of the page have.  */
#include "base/text.h"
#include "builds/image_name.h"
#include "views/page/page.h"

#include <inttypes.h>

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
    add_sums(&page->text, page->figures, sums);
    page_add_text(page, pattern);
}

void page_add_event_titles(struct page *page)
{
    for (size_t i = 0; i < page->figures->events.count; i++) {
        const struct event *event = &page->figures->events.items[i];
        buf_printf(page->out, "<th class=\"n\" data-event=\"%zu\"", i);
        page_add(page, " title=\"%t\">", event->name);
        page_add(page, "%t</th>", page->figures->events.count > 1 ? event->name : SPAN("Share"));
        if (event_has_counts(event))
            buf_printf(page->out, "<th class=\"n\" data-event=\"%zu\">%c%s</th>", i,
                       event->unit[0] - 'a' + 'A', event->unit + 1);
    }
}

void page_add_share_cell(struct page *page, double percent)
{
    buf_printf(page->out, "<td class=\"n share%s\" style=\"--p:%.4f\">%.2f%%</td>",
               percent > 0 ? "" : " zero", percent, percent);
}

void page_add_event_cells(struct page *page, const struct amount *sums)
{
    for (size_t i = 0; i < page->figures->events.count; i++) {
        page_add_share_cell(page, sums[i].percent);
        if (event_has_counts(&page->figures->events.items[i]))
            buf_printf(page->out, "<td class=\"n\">%" PRIu64 "</td>", sums[i].count);
    }
}

void page_add_function_cells(struct page *page, const struct listed_function *function,
                             const struct category *category)
{
    const struct figure_row *row = function->row;
    struct file_line at = *function->hottest;
    page_add(page, "<td class=\"name\" title=\"%t\">", function->label);
    if (at.file)
        buf_printf(page->out, "<a href=\"#f%u-%u\">", at.file->number, at.line);
    page_add(page, at.file ? "%t</a></td>" : "%t</td>", row->name);
    page_add(page, "<td class=\"place\">%t",
             row->file.len   ? span_basename(row->file)
             : row->function ? image_file_name(row->function->image)
                             : NO_TEXT);
    if (row->file.len && row->line)
        buf_printf(page->out, ":%u", row->line);
    buf_printf(page->out, "</td><td class=\"category c%u\"", page->colors.items[category->rank]);
    page_add(page, " title=\"%t\"><span>%t</span></td>", category->name);
}

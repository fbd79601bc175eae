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

void page_add_figures(struct page *page, const char *pattern, const struct amount *sums)
{
    add_figures(&page->text, page->annotation, sums);
    page_add_text(page, pattern);
}

void page_add_event_titles(struct page *page)
{
    const struct annotation *annotation = page->annotation;
    for (size_t i = 0; i < annotation->events.count; i++) {
        const struct event *event = &annotation->events.items[i];
        buf_printf(page->out, "<th class=\"n\" data-event=\"%zu\"", i);
        page_add(page, " title=\"%t\">", event->name);
        page_add(page, "%t</th>", annotation->events.count > 1 ? event->name : SPAN("Share"));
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
    for (size_t i = 0; i < page->annotation->events.count; i++) {
        page_add_share_cell(page, sums[i].percent);
        if (event_has_counts(&page->annotation->events.items[i]))
            buf_printf(page->out, "<td class=\"n\">%" PRIu64 "</td>", sums[i].count);
    }
}

void page_add_row_cells(struct page *page, uint32_t id)
{
    const struct page_row *row = &page->rows.items[id];
    bool has_line = row->hottest->file != NO_ID;
    page_add(page, "<td class=\"name\" title=\"%t\">", row->label);
    if (has_line)
        buf_printf(page->out, "<a href=\"#f%u-%u\">", row->hottest->file + 1, row->hottest->line);
    page_add(page, has_line ? "%t</a></td>" : "%t</td>", row->name);
    page_add(page, "<td class=\"place\">%t",
             row->file.len ? span_basename(row->file) : image_file_name(row->image));
    if (row->file.len && row->line)
        buf_printf(page->out, ":%u", row->line);
    buf_printf(page->out, "</td><td class=\"category c%u\"",
               page->categories.items[row->category].color);
    page_add(page, " title=\"%t\"><span>%t</span></td>",
             page->categories.items[row->category].name);
}

const char *page_change_class(const struct page *page, struct cost current, struct cost base)
{
    return figures_is_noise(page->figures, current, base) ? "noise"
           : current.weight > base.weight                 ? "more"
                                                          : "less";
}

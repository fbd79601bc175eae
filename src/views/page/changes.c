#include "views/page/page.h"

#include <inttypes.h>

const char *page_change_class(const struct page *page, const struct amount *sums)
{
    static const char *const classes[] = {"noise", [CHANGE_MORE] = "more", [CHANGE_LESS] = "less"};
    return classes[change_of(page->figures, sums)];
}

static void add_margin_element(struct page *page, const struct amount *sums)
{
    if (!noise_is_measured(page->figures))
        return;
    add_margin(&page->text, page->figures, sums);
    page_add_text(
        page, "<span class=\"margin\" title=\"The true change is likely within this\">%t</span>");
}

void page_add_change(struct page *page, const struct amount *sums)
{
    buf_printf(page->out, "<b class=\"change %s\">", page_change_class(page, sums));
    add_change(page->out, page->figures, sums);
    buf_add_string(page->out, "</b>");
    add_margin_element(page, sums);
}

void page_add_badges(struct page *page, const struct figure_row *row)
{
    static const char badge[] = "<span class=\"badge\" title=\"%s\">%s</span>";
    if (!figures_compare(page->figures) || !row->is_in_main_event)
        return;
    if (row->is_merged)
        buf_printf(page->out, badge, "Several functions that could not be paired", "merged");
    /* A stray sample in a library's function is no news.  */
    if (!row->is_mine && change_of(page->figures, row->sums[TOTAL]) == CHANGE_NOISE)
        return;
    if (!row->sums[TOTAL]->weight)
        buf_printf(page->out, badge, "It has no samples now", "gone");
    else if (!sums_base(page->figures, row->sums[TOTAL]).weight)
        buf_printf(page->out, badge, "It has no samples in the base", "new");
}

void page_add_whole_change(struct page *page)
{
    const struct figures *figures = page->figures;
    add_profile_size(&page->text, figures, sums_base(figures, figures->total));
    if (figures->profiles[BASE]->run.count > 1)
        buf_printf(&page->text, " in %u runs", figures->profiles[BASE]->run.count);
    page_add_text(page, "<p id=\"change\">Base: %t. Change: ");
    buf_printf(page->out, "<b class=\"change %s\">", page_change_class(page, figures->total));
    add_whole_change(&page->text, figures);
    page_add_text(page, "%t</b>");
    add_margin_element(page, figures->total);
    buf_add_string(page->out, "</p>\n<p class=\"key\"><span class=\"change more\">more</span> "
                              "<span class=\"change less\">less</span> "
                              "<span class=\"change noise\">noise: within what ");
    buf_printf(page->out, "%s</span></p>\n",
               noise_is_measured(figures) ? "the runs differ by" : "two runs may differ by");
}

void page_add_change_cell(struct page *page, const struct amount *sums)
{
    uint64_t base = sums_base(page->figures, sums).weight;
    if (!sums->weight && !base) {
        buf_add_string(page->out, "<td class=\"n\" style=\"--p:0\"></td>");
        return;
    }
    buf_printf(page->out, "<td class=\"n\" style=\"--p:%" PRIu64 "\"",
               change_size(page->figures, sums));
    add_weight(&page->text, page->figures, base);
    buf_add_string(&page->text, " \u2192 ");
    add_weight(&page->text, page->figures, sums->weight);
    page_add(page, " title=\"%t\">", buf_span(&page->text));
    /* There is room for the margin, or for both amounts.  */
    bool has_margin = noise_is_measured(page->figures);
    page->text.len = 0;
    page_add_change(page, sums);
    if (!has_margin) {
        add_weight(&page->text, page->figures, base);
        if (!event_is_bytes(figures_event(page->figures)))
            page->text.len = strcspn(buf_string(&page->text), " "); /* the unit is said once */
        page_add_text(page, "<small>%t &rarr; ");
        add_weight(page->out, page->figures, sums->weight);
        buf_add_string(page->out, "</small>");
    }
    buf_add_string(page->out, "</td>");
}

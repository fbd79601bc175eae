#include "views/page/page.h"

#include <inttypes.h>

const char *page_change_class(const struct page *page, const struct amount *sums)
{
    static const char *const classes[] = {"noise", [CHANGE_MORE] = "more", [CHANGE_LESS] = "less"};
    return classes[change_of(page->figures, sums)];
}

void page_add_whole_change(struct page *page)
{
    const struct figures *figures = page->figures;
    add_profile_size(&page->text, figures, sums_base(figures, figures->total));
    page_add_text(page, "<p id=\"change\">Base: %t. Change: ");
    buf_printf(page->out, "<b class=\"change %s\">", page_change_class(page, figures->total));
    add_whole_change(&page->text, figures);
    page_add_text(page, "%t</b></p>\n"
                        "<p class=\"key\"><span class=\"change more\">more</span> "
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
    buf_printf(page->out, "<td class=\"n\" style=\"--p:%" PRIu64 "\"><b class=\"change %s\">",
               change_size(page->figures, sums), page_change_class(page, sums));
    add_change(page->out, page->figures, sums);
    buf_add_string(page->out, "</b><small>");
    add_weight(&page->text, page->figures, base);
    page->text.len = strcspn(buf_string(&page->text), " "); /* the unit is said once */
    page_add_text(page, "%t &rarr; ");
    add_weight(page->out, page->figures, sums->weight);
    buf_add_string(page->out, "</small></td>");
}

/* What the page says of the profile as a whole.  */
#include "annotate/page/page.h"
#include "report/phrases.h"

#include <libiberty.h>

static void add_whole_change(struct page *page)
{
    const struct figures *figures = page->figures;
    struct cost current = figures->total[CURRENT], base = figures->total[BASE];
    add_profile_size(&page->text, figures, BASE);
    page_add_text(page, "<p id=\"change\">Base: %t. Change: ");
    buf_printf(page->out, "<b class=\"change %s\">", page_change_class(page, current, base));
    add_change(&page->text, figures, current.weight, base.weight);
    if (base.weight)
        buf_printf(&page->text, " (%+.1f%%)",
                   100 * ((double)current.weight / (double)base.weight - 1));
    page_add_text(page, "%t</b></p>\n"
                        "<p class=\"key\"><span class=\"change more\">more</span> "
                        "<span class=\"change less\">less</span> "
                        "<span class=\"change noise\">noise: within twice the sampling "
                        "error</span></p>\n");
}

static void add_placements(struct page *page)
{
    const struct annotation *annotation = page->annotation;
    const char *separator = "";
    buf_add_string(page->out, "<p class=\"placements\">");
    for (enum placement each = ON_LINE; each <= PAST_THE_END; each++) {
        if (!sums_reach(annotation, annotation->by_placement[each], 0))
            continue;
        buf_printf(page->out, "%s%.2f%% %s", separator, annotation->by_placement[each]->percent,
                   placement_phrase(each));
        if (placement_letter(each) != ' ')
            buf_printf(page->out, " (marked <i>%c</i>)", placement_letter(each));
        separator = " &middot; ";
    }
    if (page->figures->has_stacks)
        page_add(page, " &middot; Mine: %t", annotation->mine_rule);
    buf_add_string(page->out, "</p>\n");
}

static void add_advice(struct page *page, void (*advise)(const struct figures *, struct buf *))
{
    advise(page->figures, &page->text);
    if (!page->text.len)
        return;
    if (advise == figures_advise_on_stacks && !page->figures->has_stacks)
        buf_add_string(&page->text, " The page then has a flame graph, callers and callees.");
    page_add_text(page, "<p class=\"advice\">%t</p>\n");
}

void page_add_about(struct page *page)
{
    buf_add_string(page->out, "<section id=\"about\">\n");
    if (figures_compare(page->figures))
        add_whole_change(page);
    add_placements(page);
    add_advice(page, figures_advise_on_stacks);
    add_advice(page, figures_advise_on_blocks);
    buf_add_string(page->out, "</section>\n");
}

/* The script shows another event's.  */
static void add_shares(struct page *page, const struct amount *sums)
{
    for (size_t i = 0; i < page->annotation->events.count; i++)
        buf_printf(page->out, "%s%.2f", i ? " " : " data-shares=\"", sums[i].percent);
    page_add_figures(page, "\" title=\"%t\">", sums);
}

static void add_collector(struct page *page)
{
    struct amount *sums = xcalloc(page->annotation->events.count, sizeof *sums);
    ARRAY_EACH (category, page->categories)
        if (is_collector(category->name))
            sums_add(page->annotation, sums, category->self);
    if (sums_reach(page->annotation, sums, 0)) {
        buf_add_string(page->out, "<p id=\"collector\"");
        add_shares(page, sums);
        buf_printf(page->out, "<button>" COLLECTOR " as a whole</button> <b>%.2f%%</b></p>\n",
                   sums->percent);
    }
    free(sums);
}

void page_add_categories(struct page *page)
{
    const struct annotation *annotation = page->annotation;
    buf_add_string(page->out, "<section id=\"categories\">\n<h2>Categories");
    if (annotation->events.count > 1)
        page_add(page, " of <span class=\"event\">%t</span>", annotation->events.items->name);
    buf_add_string(page->out, "</h2>\n");
    add_collector(page);
    for (int in_list = 0; in_list < 2; in_list++) {
        buf_add_string(page->out, in_list ? "</div>\n<ul>\n" : "<div class=\"split\">");
        for (uint32_t id = 0; id < page->categories.count; id++) {
            const struct page_category *category = &page->categories.items[id];
            if (!sums_reach(annotation, category->self, 0))
                continue;
            if (in_list) {
                buf_printf(page->out, "<li class=\"category c%u\"", page_color_of(id));
                add_shares(page, category->self);
                page_add(page, "<button>%t</button>", category->name);
                buf_printf(page->out, " <b>%.2f%%</b></li>\n", category->self->percent);
            } else {
                buf_printf(page->out, "<span class=\"c%u\" style=\"width:%.4f%%\"",
                           page_color_of(id), category->self->percent);
                page_add(page, " title=\"%t\"></span>", category->name);
            }
        }
    }
    buf_add_string(page->out, "</ul>\n</section>\n");
}

/* What the page says of the profile as a whole.  */
#include "views/page/page.h"
#include "views/phrases.h"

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

/* The usual categories look the same on every page.  The others take the colours that are left,
   hottest first, and then share grey.  */
void page_color_categories(struct page *page)
{
    enum { GREY = 10, COLOR_COUNT = 14 };
    static const char *const usual[COLOR_COUNT] = {
        "program",          "minor GC", "runtime", "major GC",  "compare and hash", "allocation",
        "standard library", "GC",       "kernel",  "C library", "unknown",
    };
    bool is_taken[COLOR_COUNT] = {[GREY] = true};
    ARRAY_EACH (category, page->categories) {
        category->color = NO_ID;
        for (uint32_t color = 0; usual[color]; color++)
            if (span_is(category->name, usual[color]))
                is_taken[category->color = color] = true;
    }
    ARRAY_EACH (category, page->categories) {
        for (uint32_t color = COLOR_COUNT; category->color == NO_ID && color-- > 0;)
            if (!is_taken[color])
                is_taken[category->color = color] = true;
        if (category->color == NO_ID)
            category->color = GREY;
    }
}

/* One that only calls others is there as a key to the flame graph.  */
static bool is_listed(const struct page *page, const struct page_category *category)
{
    return page->figures->has_stacks || sums_reach(page->annotation, category->self, 0);
}

void page_add_categories(struct page *page)
{
    const struct annotation *annotation = page->annotation;
    buf_add_string(page->out, "<section id=\"categories\">\n<h2>Categories");
    if (annotation->events.count > 1)
        page_add(page, " of <span class=\"event\">%t</span>", annotation->events.items->name);
    buf_add_string(page->out, "</h2>\n");
    add_collector(page);
    buf_add_string(page->out, "<div class=\"split\">");
    ARRAY_EACH (category, page->categories) {
        if (!is_listed(page, category))
            continue;
        buf_printf(page->out, "<span class=\"c%u\" style=\"width:%.4f%%\"", category->color,
                   category->self->percent);
        page_add(page, " title=\"%t\"></span>", category->name);
    }
    buf_add_string(page->out, "</div>\n<ul>\n");
    ARRAY_EACH (category, page->categories) {
        if (!is_listed(page, category))
            continue;
        buf_printf(page->out, "<li class=\"category c%u%s\"", category->color,
                   sums_reach(annotation, category->self, 0) ? "" : " only-calls");
        add_shares(page, category->self);
        page_add(page, "<button>%t</button>", category->name);
        buf_printf(page->out, " <b>%.2f%%</b></li>\n", category->self->percent);
    }
    buf_add_string(page->out, "</ul>\n</section>\n");
}

/* What the page says of the profile as a whole.  */
#include "analysis/advice.h"
#include "analysis/split.h"
#include "views/page/page.h"

static void add_placements(struct page *page)
{
    const struct annotation *annotation = page->annotation;
    const char *separator = "";
    buf_add_string(page->out, "<p class=\"placements\">");
    for (enum placement each = ON_LINE; each <= PAST_THE_END; each++) {
        if (!sums_reach(annotation->figures, annotation->by_placement[each], 0))
            continue;
        buf_printf(page->out, "%s%.2f%% %s", separator, annotation->by_placement[each]->percent,
                   placement_phrase(each));
        if (placement_letter(each) != ' ')
            buf_printf(page->out, " (marked <i>%c</i>)", placement_letter(each));
        separator = " &middot; ";
    }
    if (page->figures->has_stacks)
        page_add(page, " &middot; Mine: %t", annotation->figures->mine_rule);
    buf_add_string(page->out, "</p>\n");
}

static void add_remarks(struct page *page)
{
    for (size_t i = 0; heading_remark(&page->text, page->figures, i); i++)
        if (page->text.len)
            page_add_text(page, "<p class=\"placements\">%t</p>\n");
    if (add_advice(&page->text, page->figures) == ADVICE_NO_STACKS)
        buf_add_string(&page->text, " The page then has a flame graph, callers and callees.");
    if (page->text.len)
        page_add_text(page, "<p class=\"advice\">%t</p>\n");
}

void page_add_about(struct page *page)
{
    buf_add_string(page->out, "<section id=\"about\">\n");
    if (figures_compare(page->figures))
        page_add_whole_change(page);
    add_placements(page);
    add_remarks(page);
    buf_add_string(page->out, "</section>\n");
}

/* The script shows another event's.  */
static void add_shares(struct page *page, const struct amount *sums)
{
    for (size_t i = 0; i < page->figures->events.count; i++)
        buf_printf(page->out, "%s%.2f", i ? " " : " data-shares=\"", sums[i].percent);
    page_add_sums(page, "\" title=\"%t\">", sums);
}

static void add_collector(struct page *page)
{
    const struct amount *sums = collector_sums(page->figures);
    if (!sums_reach(page->figures, sums, 0))
        return;
    buf_add_string(page->out, "<p id=\"collector\"");
    add_shares(page, sums);
    buf_printf(page->out, "<button>GC as a whole</button> <b>%.2f%%</b></p>\n", sums->percent);
}

/* The usual categories look the same on every page.  The others take the colours that are left,
   hottest first, and then share grey.  */
void page_color_categories(struct page *page)
{
    enum { GREY = 10, COLOR_COUNT = 14 };
    static const enum category_kind usual[] = {
        CATEGORY_PROGRAM,          CATEGORY_MINOR_GC,
        CATEGORY_RUNTIME,          CATEGORY_MAJOR_GC,
        CATEGORY_COMPARE_AND_HASH, CATEGORY_ALLOCATION,
        CATEGORY_STANDARD_LIBRARY, CATEGORY_GC,
        CATEGORY_KERNEL,           CATEGORY_C_LIBRARY,
        CATEGORY_UNKNOWN,
    };
    bool is_taken[COLOR_COUNT] = {[GREY] = true};
    ARRAY_EACH (category, page->figures->categories) {
        *ARRAY_PUSH(page->colors) = NO_ID;
        for (uint32_t color = 0; color < COUNT_OF(usual); color++)
            if (span_equal((*category)->name, category_name(usual[color])))
                is_taken[ARRAY_LAST(page->colors) = color] = true;
    }
    ARRAY_EACH (own, page->colors) {
        for (uint32_t color = COLOR_COUNT; *own == NO_ID && color-- > 0;)
            if (!is_taken[color])
                is_taken[ *own = color] = true;
        if (*own == NO_ID)
            *own = GREY;
    }
}

/* A category whose functions only call others is listed as a key to the flame graph.  */
static bool is_listed(const struct figures *figures, const struct category *category)
{
    return figures->has_stacks || sums_reach(figures, category->sums, 0);
}

void page_add_categories(struct page *page)
{
    const struct figures *figures = page->figures;
    buf_add_string(page->out, "<section id=\"categories\">\n<h2>Categories");
    if (figures->events.count > 1)
        page_add(page, " of <span class=\"event\">%t</span>", figures->events.items->name);
    buf_add_string(page->out, "</h2>\n");
    add_collector(page);
    buf_add_string(page->out, "<div class=\"split\">");
    for (size_t rank = 0; rank < figures->categories.count; rank++) {
        const struct category *category = figures->categories.items[rank];
        if (!is_listed(figures, category))
            continue;
        buf_printf(page->out, "<span class=\"c%u\" style=\"width:%.4f%%\"",
                   page->colors.items[rank], category->sums->percent);
        page_add(page, " title=\"%t\"></span>", category->name);
    }
    buf_add_string(page->out, "</div>\n<ul>\n");
    for (size_t rank = 0; rank < figures->categories.count; rank++) {
        const struct category *category = figures->categories.items[rank];
        if (!is_listed(figures, category))
            continue;
        buf_printf(page->out, "<li class=\"category c%u%s\"", page->colors.items[rank],
                   sums_reach(figures, category->sums, 0) ? "" : " only-calls");
        add_shares(page, category->sums);
        page_add(page, "<button>%t</button>", category->name);
        buf_printf(page->out, " <b>%.2f%%</b></li>\n", category->sums->percent);
    }
    buf_add_string(page->out, "</ul>\n</section>\n");
}

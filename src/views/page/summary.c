/* What the page says of the profile as a whole.  */
#include "analysis/advice.h"
#include "analysis/split.h"
#include "views/page/page.h"

void page_add_placements(struct page *page)
{
    const struct annotation *annotation = page->annotation;
    const char *separator = "";
    buf_add_string(page->out, "<p id=\"placements\" class=\"placements\">");
    for (enum placement each = ON_LINE; each <= PAST_THE_END; each++) {
        if (!sums_reach(annotation->figures, annotation->by_placement[each], 0))
            continue;
        buf_printf(page->out, "%s%.2f%% %s", separator, annotation->by_placement[each]->percent,
                   placement_phrase(each));
        if (placement_letter(each) != ' ')
            buf_printf(page->out, " (marked <i>%c</i>)", placement_letter(each));
        separator = " &middot; ";
    }
    buf_add_string(page->out, "</p>\n");
}

static void add_remarks(struct page *page)
{
    for (size_t i = 0; heading_remark(&page->text, page->figures, i); i++)
        if (page->text.len)
            page_add_text(page, "<p class=\"placements remark\">%t</p>\n");
    if (add_advice(&page->text, page->figures) == ADVICE_NO_STACKS)
        buf_add_string(&page->text, " The page then has a flame graph, callers and callees.");
    if (page->text.len)
        page_add_text(page, "<p class=\"advice\">%t</p>\n");
}

/* The base of a heap or a wall recording is compared in one event, and the page keeps to that.  */
void page_add_events(struct page *page)
{
    const struct figures *figures = page->figures;
    if (page->event_count < 2 || (page->shows_one_event && figures_compare(figures)))
        return;
    buf_add_string(page->out, "<div id=\"events\" role=\"group\" aria-label=\"Events\">");
    for (size_t i = 0; i < page->event_count; i++) {
        const struct event *event = &figures->events.items[i];
        buf_add(&page->text, event->name);
        if (event_meaning(event))
            buf_printf(&page->text, ": %s", event_meaning(event));
        page_add_text(page, "<button title=\"%t\">");
        page_add(page, "%t</button>", event_title(event));
    }
    buf_add_string(page->out, "</div>\n");
}

void page_add_about(struct page *page)
{
    buf_add_string(page->out, "<section id=\"about\">\n<p id=\"answer\"></p>\n");
    if (figures_compare(page->figures))
        page_add_whole_change(page);
    if (page->figures->has_stacks)
        page_add(page, "<p class=\"placements\">Mine: %t.</p>\n", page->figures->mine_rule);
    add_remarks(page);
    buf_add_string(page->out, "</section>\n");
}

/* The script shows another event's.  */
static void add_shares(struct page *page, const struct amount *sums)
{
    for (size_t i = 0; i < page->figures->events.count; i++)
        buf_printf(page->out, "%s%.2f", i ? " " : " data-shares=\"", sums[i].percent);
    page_add_sums(page, "\" title=\"%t of the profile was spent in this category\">", sums);
}

static void add_part(struct page *page, const struct amount *sums)
{
    buf_printf(page->out, " <b class=\"part\">%.2f%%</b>", sums->percent);
    if (figures_compare(page->figures) && change_of(page->figures, sums) != CHANGE_NOISE)
        page_add_change(page, sums);
}

static void add_collector(struct page *page)
{
    const struct amount *sums = collector_sums(page->figures);
    if (!page_shows_sums(page, sums))
        return;
    buf_add_string(page->out, "<p id=\"collector\"");
    add_shares(page, sums);
    buf_add_string(page->out, "<button>GC as a whole</button>");
    add_part(page, sums);
    buf_add_string(page->out, "</p>\n");
}

/* The usual categories look the same on every page.  The others take the colours that are left,
   hottest first, and then share grey.  */
void page_color_categories(struct page *page)
{
    enum { GREY = 10, COLOR_COUNT = 14, WAITING_COLOR = COLOR_COUNT };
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
        *ARRAY_PUSH(page->colors) = (*category)->kind == CATEGORY_WAITING ? WAITING_COLOR
                                    : (*category)->kind == CATEGORY_IDLE  ? GREY
                                                                          : NO_ID;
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
static bool is_listed(const struct page *page, const struct category *category)
{
    return page->figures->has_stacks || page_shows_sums(page, category->sums);
}

void page_add_categories(struct page *page)
{
    const struct figures *figures = page->figures;
    buf_add_string(page->out, "<section id=\"categories\">\n<h2>Categories");
    if (figures->events.count > 1)
        page_add(page, ": <span class=\"event\">%t</span>", event_title(figures->events.items));
    buf_add_string(page->out, "</h2>\n");
    add_collector(page);
    buf_add_string(page->out, "<div class=\"split\">");
    for (size_t rank = 0; rank < figures->categories.count; rank++) {
        const struct category *category = figures->categories.items[rank];
        if (!is_listed(page, category))
            continue;
        buf_printf(page->out, "<span class=\"c%u\" style=\"width:%.4f%%\"",
                   page->colors.items[rank], category->sums->percent);
        page_add(page, " title=\"%t\"></span>", category->name);
    }
    buf_add_string(page->out, "</div>\n<ul>\n");
    for (size_t rank = 0; rank < figures->categories.count; rank++) {
        const struct category *category = figures->categories.items[rank];
        if (!is_listed(page, category))
            continue;
        buf_printf(page->out, "<li class=\"category c%u%s\" data-category=\"%zu\"",
                   page->colors.items[rank],
                   page_shows_sums(page, category->sums) ? "" : " only-calls", rank);
        add_shares(page, category->sums);
        page_add(page, "<button>%t</button>", category->name);
        add_part(page, category->sums);
        buf_add_string(page->out, "</li>\n");
    }
    buf_add_string(page->out, "</ul>\n</section>\n");
}

/* One page that needs nothing else.  Its table and sources are whole without its script, which adds
   the flame graph, the calls and the ways to move about.  The user's text is never put in that.  */
#include "analysis/idle.h"
#include "views/page/page.h"

static const char style[] =
#include "page.css.inc"
    ;
static const char script[] =
#include "page.js.inc"
    ;
static const char controls[] =
#include "page.html.inc"
    ;

static struct span title_of(const struct figures *figures)
{
    return figures->program.len ? figures->program : SPAN("Profile");
}

static void add_head(struct page *page)
{
    page_add(page,
             "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
             "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
             "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
             "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
             "<title>%t - mlannotate</title>\n",
             title_of(page->figures));
    buf_printf(page->out, "<style>\n%s</style>\n</head>\n<body>\n", style);
}

static void add_header(struct page *page)
{
    const struct figures *figures = page->figures;
    page_add(page, "<header>\n<h1>%t</h1>\n", title_of(figures));
    if (figures->has_stacks || figures_compare(figures))
        add_profile_size(&page->text, figures, *figures->total);
    else
        add_whole_sums(&page->text, figures);
    if (figures->focused_percent > 0)
        buf_printf(&page->text, ", the %.1f%% in focus", figures->focused_percent);
    add_run_facts(&page->text, figures);
    page_add_text(page, "<p title=\"%t\">%t</p>\n");
    page_add_events(page);
    buf_add_string(page->out, "</header>\n");
}

void write_html(const struct annotation *annotation, const struct source_view *view,
                struct writer *out)
{
    struct page page = {annotation,
                        annotation->figures,
                        view,
                        .writer = out,
                        .out = &out->buf,
                        .shows_one_event = figures_are_heap_or_wall(annotation->figures)};
    page.event_count =
        page.figures->events.count -
        (page.shows_one_event && span_is(ARRAY_LAST(page.figures->events).name, IDLE_EVENT));
    page_color_categories(&page);
    add_head(&page);
    add_header(&page);
    buf_add_string(page.out, "<nav>\n");
    page_add_about(&page);
    page_add_categories(&page);
    page_add_functions(&page);
    buf_add_string(page.out, "</nav>\n<main id=\"source\">\n");
    page_add_placements(&page);
    page_add_files(&page);
    page_add_unplaced(&page);
    buf_printf(page.out, "</main>\n%s", controls);
    page_add_data(&page);
    buf_printf(page.out, "<script>\n'use strict';\n%s</script>\n</body>\n</html>\n", script);
    ARRAY_FREE(page.colors);
    intern_free(&page.places);
    buf_free(&page.text);
}

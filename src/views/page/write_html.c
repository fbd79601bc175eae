/* One page that needs nothing else.  Its table and sources are whole without its script, which adds
   the flame graph, the calls and the ways to move about.  The user's text is never put in that.  */
#include "builds/image_name.h"
#include "views/page/page.h"
#include "views/phrases.h"

static const char style[] =
#include "page.css.inc"
    ;
static const char script[] =
#include "page.js.inc"
    ;
static const char controls[] =
#include "page.html.inc"
    ;

static struct span title_of(const struct annotation *annotation)
{
    ARRAY_EACH (reference, annotation->references)
        if (reference->source.program.len)
            return image_file_name(reference->source.program);
    ARRAY_EACH (function, annotation->functions)
        if (function->image.len && !image_is_shared(function->image))
            return image_file_name(function->image);
    return SPAN("Profile");
}

static void add_head(struct page *page)
{
    page_add(page,
             "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
             "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
             "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
             "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
             "<title>%t - mlannotate</title>\n",
             title_of(page->annotation));
    buf_printf(page->out, "<style>\n%s</style>\n</head>\n<body>\n", style);
}

static void add_header(struct page *page)
{
    const struct annotation *annotation = page->annotation;
    page_add(page, "<header>\n<h1>%t</h1>\n<p>", title_of(annotation));
    if (page->figures->has_stacks || figures_compare(page->figures)) {
        add_profile_size(&page->text, page->figures, CURRENT);
    } else {
        add_figures(&page->text, annotation, annotation->total);
        if (annotation->events.count == 1 && !span_is(annotation->events.items->name, "samples"))
            buf_printf(&page->text, " of %.*s", SPAN_ARG(annotation->events.items->name));
    }
    if (annotation->focused_percent > 0)
        buf_printf(&page->text, ", the %.1f%% in focus", annotation->focused_percent);
    page_add_text(page, "%t</p>\n</header>\n");
}

void write_html(const struct annotation *annotation, const struct view *view, struct writer *out)
{
    struct page page = {annotation, annotation->figures, view, .writer = out, .out = &out->buf};
    page_find_rows(&page);
    page_color_categories(&page);
    add_head(&page);
    add_header(&page);
    buf_add_string(page.out, "<nav>\n");
    page_add_about(&page);
    page_add_categories(&page);
    page_add_functions(&page);
    buf_add_string(page.out, "</nav>\n<main id=\"source\">\n");
    page_add_files(&page);
    page_add_unplaced(&page);
    buf_printf(page.out, "</main>\n%s", controls);
    page_add_data(&page);
    buf_printf(page.out, "<script>\n'use strict';\n%s</script>\n</body>\n</html>\n", script);
    page_free(&page);
}

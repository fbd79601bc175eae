/* One page that needs nothing else.  It is complete without its script, which only sorts,
   filters and colours keywords.  The user's text is never put in the script.  */
#include "annotate/wording.h"
#include "annotate/writers.h"
#include "base/text.h"
#include "names/image_name.h"

#include <inttypes.h>
#include <libiberty.h>

static const char style[] =
#include "page.css.inc"
    ;
static const char script[] =
#include "page.js.inc"
    ;

/* Past this a browser is slow to sort the table, so the coldest functions share a row.  */
enum { MOST_ROWS = 5000, CATEGORY_COLORS = 10 };

struct page {
    const struct annotation *annotation;
    const struct view *view;
    struct writer *writer;
    struct buf *out;
    struct buf text;
};

/* "%t" in PATTERN stands for TEXT, escaped.  */
static void add_with_text(struct page *page, const char *pattern, struct span text)
{
    for (const char *at; (at = strstr(pattern, "%t")); pattern = at + 2) {
        buf_add(page->out, span_between(pattern, at));
        add_markup(page->out, text);
    }
    buf_add_string(page->out, pattern);
}

static void add_with_figures(struct page *page, const char *pattern, const struct amount *sums)
{
    page->text.len = 0;
    add_figures(&page->text, page->annotation, sums);
    add_with_text(page, pattern, buf_span(&page->text));
}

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
    const struct annotation *annotation = page->annotation;
    add_with_text(page,
                  "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                  "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<title>%t - mlannotate</title>\n",
                  title_of(annotation));
    buf_printf(page->out, "<style>\n%s</style>\n</head>\n<body>\n", style);
}

static void add_header(struct page *page)
{
    const struct annotation *annotation = page->annotation;
    add_with_text(page, "<header>\n<h1>%t</h1>\n<p>", title_of(annotation));
    add_with_figures(page, "%t", annotation->total);
    if (annotation->events.count == 1 && !span_is(annotation->events.items->name, "samples"))
        add_with_text(page, " of %t", annotation->events.items->name);
    buf_add_string(page->out, "</p>\n<p class=\"placements\">");
    const char *separator = "";
    for (enum placement each = ON_LINE; each <= PAST_THE_END; each++) {
        if (!sums_reach(annotation, annotation->by_placement[each], 0))
            continue;
        buf_printf(page->out, "%s%.2f%% %s", separator, annotation->by_placement[each]->percent,
                   placement_phrase(each));
        if (placement_letter(each) != ' ')
            buf_printf(page->out, " (marked <i>%c</i>)", placement_letter(each));
        separator = " &middot; ";
    }
    buf_add_string(page->out, "</p>\n</header>\n");
}

static void add_event_titles(struct page *page)
{
    const struct annotation *annotation = page->annotation;
    ARRAY_EACH (event, annotation->events) {
        add_with_text(page, "<th class=\"n\" title=\"%t\">", event->name);
        add_with_text(page, "%t</th>", annotation->events.count > 1 ? event->name : SPAN("Share"));
        if (event_has_counts(event))
            buf_printf(page->out, "<th class=\"n\">%c%s</th>", event->unit[0] - 'a' + 'A',
                       event->unit + 1);
    }
}

static void add_event_cells(struct page *page, const struct amount *sums)
{
    for (size_t i = 0; i < page->annotation->events.count; i++) {
        buf_printf(page->out, "<td class=\"n share\" style=\"--p:%.4f\">%.2f%%</td>",
                   sums[i].percent, sums[i].percent);
        if (event_has_counts(&page->annotation->events.items[i]))
            buf_printf(page->out, "<td class=\"n\">%" PRIu64 "</td>", sums[i].count);
    }
}

/* The coldest categories share the last.  */
static uint32_t color_of(uint32_t category)
{
    return category < CATEGORY_COLORS ? category : CATEGORY_COLORS;
}

static void add_category_name(struct page *page, uint32_t id)
{
    buf_printf(page->out, "<td class=\"category c%u\">", color_of(id));
    add_with_text(page, "%t</td>", page->annotation->categories.items[id].name);
}

static void add_categories(struct page *page)
{
    const struct annotation *annotation = page->annotation;
    buf_add_string(page->out, "<section id=\"categories\">\n<h2>Categories");
    if (annotation->events.count > 1)
        add_with_text(page, " of %t", annotation->events.items->name);
    buf_add_string(page->out, "</h2>\n<div class=\"split\">");
    for (uint32_t id = 0; id < annotation->categories.count; id++) {
        const struct category *category = &annotation->categories.items[id];
        buf_printf(page->out, "<span class=\"c%u\" style=\"width:%.4f%%\"", color_of(id),
                   category->sums->percent);
        add_with_text(page, " title=\"%t\"></span>", category->name);
    }
    buf_add_string(page->out, "</div>\n<ul>\n");
    for (uint32_t id = 0; id < annotation->categories.count; id++) {
        const struct category *category = &annotation->categories.items[id];
        buf_printf(page->out, "<li class=\"category c%u\"", color_of(id));
        add_with_figures(page, " title=\"%t\">", category->sums);
        add_with_text(page, "<button>%t</button>", category->name);
        buf_printf(page->out, " <b>%.2f%%</b></li>\n", category->sums->percent);
    }
    buf_add_string(page->out, "</ul>\n</section>\n");
}

static void add_function(struct page *page, const struct listed_function *function)
{
    buf_add_string(page->out, "<tr>");
    add_event_cells(page, function->sums);
    add_with_text(page, "<td class=\"name\" title=\"%t\">", function->label);
    if (function->shown_file != NO_ID)
        buf_printf(page->out, "<a href=\"#f%u-%u\">", function->shown_file + 1,
                   function->shown_line);
    add_with_text(page, function->shown_file != NO_ID ? "%t</a></td>" : "%t</td>", function->name);

    struct span path = annotation_path_of(page->annotation, function->reference);
    add_with_text(page, "<td class=\"place\">%t",
                  path.len ? span_basename(path) : image_file_name(function->image));
    if (path.len)
        buf_printf(page->out, ":%u", function->line);
    buf_add_string(page->out, "</td>");
    add_category_name(page, function->category);
    buf_add_string(page->out, "</tr>\n");
    writer_drain(page->writer);
}

static void add_functions(struct page *page)
{
    const struct annotation *annotation = page->annotation;
    buf_add_string(page->out, "<section id=\"functions\">\n<h2>Functions</h2>\n"
                              "<input type=\"search\" placeholder=\"Filter\" "
                              "aria-label=\"Filter the functions\" hidden>\n"
                              "<div class=\"scroll\"><table>\n<thead><tr>");
    add_event_titles(page);
    buf_add_string(page->out, "<th>Function</th><th>Where</th><th>Category</th></tr></thead>\n"
                              "<tbody>\n");
    size_t shown = annotation->functions.count;
    if (shown > MOST_ROWS && !page->view->whole_files)
        shown = MOST_ROWS;
    for (size_t id = 0; id < shown; id++)
        add_function(page, &annotation->functions.items[id]);
    buf_add_string(page->out, "</tbody>\n");
    if (shown < annotation->functions.count) {
        struct amount *rest = xcalloc(annotation->events.count, sizeof *rest);
        for (size_t id = shown; id < annotation->functions.count; id++)
            sums_add(annotation, rest, annotation->functions.items[id].sums);
        buf_add_string(page->out, "<tfoot><tr>");
        add_event_cells(page, rest);
        buf_printf(page->out,
                   "<td colspan=\"3\">%zu colder functions, which --all lists</td></tr></tfoot>\n",
                   annotation->functions.count - shown);
        free(rest);
    }
    buf_add_string(page->out, "</table></div>\n</section>\n");
}

static void add_gutter_cell(struct page *page, const struct amount *sums, char letter)
{
    buf_add_string(page->out, "<b>");
    add_gutter(page->out, page->annotation, sums);
    buf_printf(page->out, " %c</b>", letter);
}

static void add_line(struct page *page, size_t file, const struct listed_line *line)
{
    const struct annotation *annotation = page->annotation;
    const struct mark *mark = line->mark;
    for (uint32_t id = mark ? mark->first_shown : NO_ID; id != NO_ID;) {
        const struct listed_function *function = &annotation->functions.items[id];
        add_with_text(page, "<h4>%t ", function->name);
        add_with_figures(page, "<span>%t</span></h4>\n", function->sums);
        id = function->next_shown_there;
    }
    if (mark)
        buf_printf(page->out, "<p id=\"f%zu-%u\" class=\"h%d\">", file + 1, line->number,
                   heat_of(annotation, mark->sums));
    else
        buf_add_string(page->out, "<p>");
    if (mark && mark->sums)
        add_gutter_cell(page, mark->sums, placement_letter(mark->placement));
    buf_printf(page->out, "<i>%u</i>", line->number);
    add_with_text(page, "<code>%t</code></p>\n", span_without_newline(line->text));
    writer_drain(page->writer);
}

static void add_stretch(struct page *page, size_t file, struct stretch *stretch)
{
    if (stretch->is_cold) {
        struct amount *sums = stretch_sums(page->annotation, stretch);
        buf_add_string(page->out, "<details><summary>");
        add_gutter_cell(page, sums, ' ');
        buf_printf(page->out, "<span>lines %u to %u</span></summary>\n", stretch->first,
                   stretch->last);
        free(sums);
    }
    for (struct listed_line line; stretch_take_line(stretch, &line);)
        add_line(page, file, &line);
    buf_add_string(page->out, stretch->is_cold ? "</details>\n" : "");
}

static void add_file(struct page *page, size_t id)
{
    const struct annotation *annotation = page->annotation;
    const struct source_file *file = &annotation->files.items[id];
    buf_printf(page->out, "<article id=\"f%zu\" style=\"--gutter:%zuch;--digits:%dch\">\n", id + 1,
               gutter_width(annotation) + strlen(" f"), digits_of(file->source.line_count));
    add_with_text(page, "<h3>%t ", span_of(file->source.path));
    add_with_figures(page, "<span>%t</span>", file->sums);
    buf_printf(page->out, "%s</h3>\n<div class=\"lines\">\n",
               file->is_newer ? " <em>changed since the build</em>" : "");
    if (annotation->events.count > 1) {
        page->text.len = 0;
        add_gutter_titles(&page->text, annotation);
        add_with_text(page, "<p class=\"titles\"><b>%t</b></p>\n", buf_span(&page->text));
    }
    struct listing listing = listing_of(annotation, file, page->view);
    ARRAY_EACH (stretch, listing.stretches)
        add_stretch(page, id, stretch);
    ARRAY_FREE(listing.stretches);
    buf_add_string(page->out, "</div>\n</article>\n");
}

static void add_unplaced(struct page *page)
{
    const struct annotation *annotation = page->annotation;
    if (!sums_reach(annotation, annotation->unplaced, 0))
        return;
    add_with_figures(page,
                     "<article id=\"unplaced\">\n<h3>No source <span>%t</span></h3>\n<table>\n"
                     "<thead><tr>",
                     annotation->unplaced);
    add_event_titles(page);
    buf_add_string(page->out, "<th>Category</th></tr></thead>\n<tbody>\n");
    for (uint32_t id = 0; id < annotation->categories.count; id++) {
        if (!sums_reach(annotation, annotation->categories.items[id].unplaced, 0))
            continue;
        buf_add_string(page->out, "<tr>");
        add_event_cells(page, annotation->categories.items[id].unplaced);
        add_category_name(page, id);
        buf_add_string(page->out, "</tr>\n");
    }
    buf_add_string(page->out, "</tbody>\n</table>\n</article>\n");
}

void write_html(const struct annotation *annotation, const struct view *view, struct writer *out)
{
    struct page page = {.annotation = annotation, .view = view, .writer = out, .out = &out->buf};
    add_head(&page);
    buf_add_string(page.out, "<nav>\n");
    add_header(&page);
    add_categories(&page);
    add_functions(&page);
    buf_add_string(page.out, "</nav>\n<main>\n");
    for (size_t id = 0; id < annotation->files.count; id++)
        add_file(&page, id);
    add_unplaced(&page);
    buf_printf(page.out, "</main>\n<script>\n%s</script>\n</body>\n</html>\n", script);
    buf_free(&page.text);
}

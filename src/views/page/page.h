/* What the parts of the HTML page share.  Call page_color_categories first, and page_add_data
   last.  */
#ifndef MLFILT_VIEWS_PAGE_PAGE_H
#define MLFILT_VIEWS_PAGE_PAGE_H

#include "views/change.h"
#include "views/phrases.h"
#include "views/source/wording.h"
#include "views/source/writers.h"

struct page {
    const struct annotation *annotation;
    const struct figures *figures;
    const struct source_view *view;
    struct writer *writer;
    struct buf *out;
    struct buf text;
    /* The events of a heap or a wall recording are shown one at a time, by their weights.  */
    bool shows_one_event;
    /* The figures' events, without a last one that only holds idle time until it is asked for.  */
    size_t event_count;

    ARRAY(uint32_t) colors; /* for each category by rank, the number in its class, as in "c3" */
    /* The places of calls and definitions.  The tag is the file's number or 0.  The text is
       "0FILE:LINE", or "1FILE:LINE" for a call of which only the caller's definition is known.  */
    struct intern places;
};

/* markup.c.  "%t" in PATTERN stands for TEXT, escaped.  */
void page_add(struct page *page, const char *pattern, struct span text);
/* The same with what has been put in the page's text, which is then emptied.  */
void page_add_text(struct page *page, const char *pattern);
void page_add_sums(struct page *page, const char *pattern, const struct amount *sums);
/* Whether SUMS has samples in an event that the markup shows, or in the base.  */
bool page_shows_sums(const struct page *page, const struct amount *sums);
/* Whether its figures are bytes, and not shares.  */
bool page_shows_bytes(const struct page *page);
/* Add WEIGHT or PERCENT to OUT, as that says.  */
void page_add_figure(const struct page *page, struct buf *out, uint64_t weight, double percent);
/* The cells of a function's name, place and category.  */
void page_add_function_cells(struct page *page, const struct listed_function *function,
                             const struct category *category);

/* changes.c: what a base adds.  The classes are "more", "less" and "noise".  */
const char *page_change_class(const struct page *page, const struct amount *sums);
void page_add_whole_change(struct page *page);
/* The change, and its margin if the runs have measured that.  */
void page_add_change(struct page *page, const struct amount *sums);
/* "new", "gone" or "merged", if ROW is.  */
void page_add_badges(struct page *page, const struct figure_row *row);
void page_add_change_cell(struct page *page, const struct amount *sums);

/* summary.c */
void page_color_categories(struct page *page);
void page_add_events(struct page *page);
void page_add_placements(struct page *page);
void page_add_about(struct page *page);
void page_add_categories(struct page *page);
/* table.c */
void page_add_functions(struct page *page);
void page_add_unplaced(struct page *page);
/* source.c.  An event's width in the gutter is in characters.  */
size_t page_gutter_width(const struct page *page, const struct event *event);
void page_add_files(struct page *page);

/* data.c: what the script reads, as script/data.js describes it.  */
void page_add_data(struct page *page);
/* The number of the place of a current location, from 1; or 0 if it has none.  */
uint32_t page_place_of(struct page *page, const struct location *at);
/* samples.c and stacks.c */
struct json;
void page_add_samples(struct page *page, struct json *json);
void page_add_stacks(struct page *page, struct json *json);
/* packing.c.  The second adds the NUMBERS as "packed", and frees them.  */
void page_pack_number(struct buf *numbers, uint64_t value);
void page_add_packed(struct json *json, struct buf *numbers);

#endif

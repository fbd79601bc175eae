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
/* The titles and the cells of an amount in each event.  */
void page_add_event_titles(struct page *page);
void page_add_event_cells(struct page *page, const struct amount *sums);
void page_add_share_cell(struct page *page, double percent);
/* The cells of a function's name, place and category.  */
void page_add_function_cells(struct page *page, const struct listed_function *function,
                             const struct category *category);

/* changes.c: what a base adds.  The classes are "more", "less" and "noise".  */
const char *page_change_class(const struct page *page, const struct amount *sums);
void page_add_whole_change(struct page *page);
void page_add_change_cell(struct page *page, const struct amount *sums);

/* summary.c */
void page_color_categories(struct page *page);
void page_add_about(struct page *page);
void page_add_categories(struct page *page);
/* table.c */
void page_add_functions(struct page *page);
void page_add_unplaced(struct page *page);
/* source.c */
void page_add_files(struct page *page);

/* data.c: what the script reads, as script/data.js describes it.  */
void page_add_data(struct page *page);
/* The number of the place of a current location, from 1; or 0 if it has none.  */
uint32_t page_place_of(struct page *page, const struct location *at);
/* stacks.c */
struct json;
void page_add_stacks(struct page *page, struct json *json);

#endif

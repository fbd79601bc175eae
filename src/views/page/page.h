/* What the parts of the HTML page share.  Call page_find_rows first, then
   page_color_categories, and page_add_data last.  */
#ifndef MLFILT_VIEWS_PAGE_PAGE_H
#define MLFILT_VIEWS_PAGE_PAGE_H

#include "views/source/wording.h"
#include "views/source/writers.h"

/* A function with samples in any event, on either side; or a stand-in of the figures.  */
struct page_row {
    struct span name, label;
    struct span file, image; /* the image is shown for want of a file */
    uint32_t line;
    uint32_t category;
    struct file_line definition;
    /* These have an item for each event.  */
    struct amount *self, *unplaced;
    struct file_line *hottest;
};

struct page_category {
    struct span name;
    struct amount *self;
    uint32_t color; /* the number in its class, as in "c3" */
};

struct page {
    const struct annotation *annotation;
    const struct figures *figures;
    const struct view *view;
    struct writer *writer;
    struct buf *out;
    struct buf text;

    ARRAY(struct page_row) rows;            /* those of the figures come first, and as they do */
    ARRAY(uint32_t) order;                  /* of the rows of the table */
    ARRAY(uint32_t) row_at;                 /* for each current location, plus one; or 0 */
    ARRAY(struct page_category) categories; /* hottest first */
    /* Of calls.  The tag is the line's file, and the text "0FILE:LINE", or "1..." for a loose one.
     */
    struct intern places;
    struct arena labels;
};

/* rows.c */
void page_find_rows(struct page *page);
void page_free(struct page *page);

/* markup.c.  "%t" in PATTERN stands for TEXT, escaped.  */
void page_add(struct page *page, const char *pattern, struct span text);
/* The same with what has been put in the page's text, which is then emptied.  */
void page_add_text(struct page *page, const char *pattern);
void page_add_figures(struct page *page, const char *pattern, const struct amount *sums);
/* The titles and the cells of an amount in each event.  */
void page_add_event_titles(struct page *page);
void page_add_event_cells(struct page *page, const struct amount *sums);
void page_add_share_cell(struct page *page, double percent);
/* The cells of a row's name, place and category.  */
void page_add_row_cells(struct page *page, uint32_t id);
/* "more", "less" or "noise", which are classes.  */
const char *page_change_class(const struct page *page, struct cost current, struct cost base);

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
uint32_t page_place_of(struct page *page, uint32_t location);
/* stacks.c.  It leaves the profiles with their recursion folded.  */
struct json;
void page_add_stacks(struct page *page, struct json *json);

#endif

/* Text in, the same text with names out.  It finds for each line the dialect that knows where
   the symbols are, and scans the rest as free text.  */
#ifndef MLFILT_FILTER_FILTER_H
#define MLFILT_FILTER_FILTER_H

#include "base/cues.h"
#include "filter/held_table.h"
#include "filter/loose_rows.h"
#include "filter/samples.h"
#include "formats/opreport_xml.h"

/* What the line before was.  Unless it was text, the next is read even without a cue.  */
enum last_line { LAST_TEXT, LAST_FOLDED, LAST_OTHER };

struct filter {
    struct name_cache *names;
    struct writer *out;
    struct cues cues;
    enum last_line last;
    struct preamble preamble;
    struct held_table held;
    struct loose_rows loose;
    struct samples samples;
    struct opreport_xml xml;
    struct clashes identifiers; /* in formats whose readers add up by name */
    struct buf text_image;      /* of perf annotate's listing */
    struct buf plain, frame;
    bool may_have_colour; /* the lines at hand */
    bool said_line_limit;
};

void filter_init(struct filter *filter, struct name_cache *names, struct writer *out);
/* Whole lines, of which only the last of all may lack its newline.  */
void filter_lines(struct filter *filter, struct span lines);
/* A piece of a line past LIMIT_LINE.  */
void filter_overlong(struct filter *filter, struct span piece);
/* Write what is held, and free the filter.  */
void filter_finish(struct filter *filter);

/* All of the above for a text that is at hand.  */
void filter_text(struct name_cache *names, struct span text, struct writer *out);

#endif

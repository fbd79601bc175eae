/* A line as the dialects see it, and edits that put changes back into the line as it came.  */
#ifndef MLFILT_FORMATS_LINE_H
#define MLFILT_FORMATS_LINE_H

#include "base/buf.h"

struct line {
    struct span raw; /* every byte, with the newline */
    struct span
        text; /* without margin, colour, scroll bar and line ending, and with plain blanks */
    size_t margin;
    bool decorated;    /* with colour or no-break spaces, so that TEXT is a copy */
    bool reaches_edge; /* of the screen that it was copied from */
};

/* The length of any byte-order mark, indentation and mail quoting that RAW starts with.  */
size_t margin_length(struct span raw);
/* SCRATCH holds the text of a decorated line.  */
struct line line_view(struct span raw, size_t margin, struct buf *scratch);
/* As c++filt has it.  */
static inline bool is_symbol_char(int c)
{
    return is_word(c) | (c == '.') | (c == '$');
}

/* Whether TEXT, a line by itself, could be the rest of a symbol that was wrapped.  */
bool could_end_symbol(struct span text);

/* Copies a line to OUT, with edits from left to right.  Spans point into the line's text.  */
struct editor {
    struct buf *out;
    struct span raw, text; /* what is left of each */
    size_t start;          /* of the line in OUT */
    bool decorated;
    ptrdiff_t owed; /* growth that no padding has taken up yet */
};

struct editor editor_begin(struct buf *out, const struct line *line);
void editor_replace(struct editor *editor, struct span old, struct span text);
/* Change by DELTA the run of blanks at AT, keeping LEAST of them.  Blanks that end the line are
   left alone.  */
void editor_pad(struct editor *editor, const char *at, ptrdiff_t delta, size_t least);
/* Replace a cell so that what follows stays where it is.  */
void editor_set_left(struct editor *editor, struct span old, struct span text);
void editor_set_right(struct editor *editor, struct span old, struct span text);
void editor_end(struct editor *editor);

#endif

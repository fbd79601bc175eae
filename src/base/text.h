/* Bytes as a terminal or another format sees them.  Text is taken for UTF-8 whatever the
   user's locale; the writers give U+FFFD for a byte that is not.  */
#ifndef MLFILT_BASE_TEXT_H
#define MLFILT_BASE_TEXT_H

#include "base/buf.h"

/* Display columns.  */
size_t text_width(struct span text);
/* The length of the terminal escape sequence that TEXT starts with, or 0.  */
size_t escape_length(struct span text);
/* TEXT itself if it has no colour, and else a copy in SCRATCH.  */
struct span without_colour(struct span text, struct buf *scratch);

void add_utf8(struct buf *out, struct span text);
/* A JSON string, with its quotes.  */
void add_json_string(struct buf *out, struct span text);
/* A CSV cell that no spreadsheet takes for a formula.  */
void add_csv_text(struct buf *out, struct span text);
/* Text or an attribute's value in HTML or XML.  */
void add_markup(struct buf *out, struct span text);
/* Text for a terminal or a line-based format: any control character but a tab becomes '?'.  */
void add_printable(struct buf *out, struct span text);
/* The same, but colour stays.  */
void add_printable_in_colour(struct buf *out, struct span text);

#endif

/* Lines for a terminal, which fit its width.  Gather a piece in TEXT, then put it.  */
#ifndef MLFILT_VIEWS_SCREEN_H
#define MLFILT_VIEWS_SCREEN_H

#include "base/writer.h"

#define PLAIN NULL
#define BOLD "1"
#define FAINT "2"
#define HOT "1;31"
#define WARM "33"
#define COOL "1;34"
#define WARNING "35"
#define TITLE "1;4"
#define SUM "36"

struct screen {
    struct writer *out;
    size_t width; /* 0 for no bound */
    bool color;
    size_t column, owed_blanks, line_count;
    struct buf text;
};

/* How many columns are left.  */
size_t screen_room(const struct screen *screen);
/* Blanks are written only once something follows them.  */
void screen_skip(struct screen *screen, size_t blanks);
/* What does not fit is left out.  */
void screen_put(struct screen *screen, const char *style);
/* The same, once this has been added to TEXT.  */
__attribute__((format(printf, 3, 4))) void screen_say(struct screen *screen, const char *style,
                                                      const char *format, ...);
/* At the right of a column of WIDTH.  */
void screen_put_right(struct screen *screen, size_t width, const char *style);
/* In at most WIDTH columns, with its middle left out if it must be.  */
void screen_put_within(struct screen *screen, size_t width, const char *style);
/* After GAP blanks, or on the next line if it does not fit on this.  A long one breaks at blanks.
 */
void screen_put_phrase(struct screen *screen, size_t gap, const char *style);
void screen_end_line(struct screen *screen);
/* screen_put, and then screen_end_line.  */
void screen_put_line(struct screen *screen, const char *style);

#endif

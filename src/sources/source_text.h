/* A source file in memory.  */
#ifndef MLFILT_SOURCES_SOURCE_TEXT_H
#define MLFILT_SOURCES_SOURCE_TEXT_H

#include "base/buf.h"

#include <sys/stat.h>

struct source_text {
    char *real_path;
    const char *path; /* the end of that: relative, if it is under the current directory */
    struct buf bytes;
    uint32_t line_count;
    bool is_doubtful;  /* it has the right name, but not the functions where they should be */
    bool is_installed; /* it was found among the installed libraries */
};

/* Gives 0 or an errno value, which is ENOENT for anything but a regular file.  After a failure
   there is nothing to free.  */
int source_text_read(struct source_text *source, const char *path);
/* Without a byte-order mark.  */
struct span source_text_lines(const struct source_text *source);
void source_text_free(struct source_text *source);

#endif

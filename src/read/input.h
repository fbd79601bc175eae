/* What the user names as a profile.  perf.data becomes the text of the user's "perf script", and
   its images are bound to their builds; anything else is read as it is.  */
#ifndef MLFILT_READ_INPUT_H
#define MLFILT_READ_INPUT_H

#include "base/reader.h"
#include "names/resolver.h"

struct input {
    int64_t saved_at; /* as from modified_at, or 0 if it is no file */
    struct reader reader;
    struct recording *recording; /* NULL unless it is perf.data */
    struct resolver *resolver;
    size_t searched; /* bytes in which no time stamp was found */
};

/* A PATH of NULL or "-" is standard input.  Load the user's maps into RESOLVER first.  *INPUT must
   stay where it is.  Reports a failure, after which there is nothing to close.  */
bool input_open(struct input *input, const char *path, struct resolver *resolver);
/* The same for text that is to be shown: it lacks the events and processes that counting needs.  */
bool input_open_for_filter(struct input *input, const char *path, struct resolver *resolver);
/* The first bytes that the reader will give, which stay unread: INPUT_START of them or more,
   unless the input or its first line ends before.  Valid until the reader is used.  */
struct span input_start(const struct input *input);
enum { INPUT_START = 8 };
/* For text: refuse, before any output, a given map that lies beside another build of its program.
   A recording may well be of the map's build.  */
bool input_check_maps(struct input *input);
/* False if perf failed, so that the text was cut short.  That was reported, and the reader's last
   call failed too.  */
bool input_close(struct input *input);

#endif

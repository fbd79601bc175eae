/* Parses entries in the order of their lines.  Most labels differ from the one before only in
   symbol and address, and the rest of such a line need not be parsed again.  Without this,
   mlfilt takes 50% longer to load a map of a million labels.  */
#ifndef MLFILT_MAP_ENTRY_RUN_H
#define MLFILT_MAP_ENTRY_RUN_H

#include "map/entry.h"

/* All zeros is a new one.  */
struct entry_run {
    struct map_entry entry; /* the last.  Its name and place may point into an earlier line */
    const char *pattern;    /* the line that was parsed for it: its own, or that earlier one */
    /* Of that line: between those two, and after the address.  No middle if it is no pattern.  */
    struct span middle, tail;
};

/* For the two below, which are inline since every line of a map goes through them.  FIELDS are
   those after the symbol.  */
bool entry_run_match(struct entry_run *run, struct span *text);
void entry_run_find_pattern(struct entry_run *run, struct span fields);

/* Take the first line of TEXT as RUN's entry, if it repeats the one before.  */
static inline bool entry_run_take_repeat(struct entry_run *run, struct span *text)
{
    return run->middle.len && entry_run_match(run, text);
}

/* As entry_parse, into RUN's entry.  */
static inline bool entry_run_parse(struct entry_run *run, struct span line,
                                   struct entry_fault *fault)
{
    run->middle.len = 0;
    run->pattern = line.ptr;
    if (!entry_parse(line, &run->entry, NULL, fault))
        return false;
    /* Only labels repeat, and those have no size.  */
    if (run->entry.has_address && !run->entry.size)
        entry_run_find_pattern(run, span_from(line, run->entry.symbol.len));
    return true;
}

#endif

/* A report's samples, whatever its dialect, with equal ones added up.  Memory grows with the
   distinct samples only.  All zeros is an empty profile.  */
#ifndef MLFILT_PROFILE_PROFILE_H
#define MLFILT_PROFILE_PROFILE_H

#include "names/resolver.h"

struct amount {
    uint64_t count;  /* in the event's unit */
    uint64_t weight; /* the period where the report has one, else the count */
    double percent;  /* of the event, as the profiler would give it */
};

struct event {
    struct span name; /* distinct; "samples" if the report gives none */
    /* "samples", "events", "bytes", "centiseconds", or "basis points" for a report that has
       percentages only.  */
    const char *unit;
    struct amount total;
};

/* What is known of where a sample fell, beyond its symbol.  */
struct spot {
    bool has_offset;
    uint64_t offset;    /* from the symbol's address */
    struct span place;  /* "file:line" as the report has it, or nothing */
    bool place_is_line; /* the sample's own line, and not its function's first */
};

struct sample {
    uint32_t event;
    struct span command;
    struct spot spot;
    size_t depth;      /* at least 1 */
    const void *sites; /* see sample_site */
    struct amount amount;
};

struct numbered_text {
    struct span text;
    uint32_t number;
};

struct profile {
    bool whole_stacks; /* keep every frame and no spot, or else the innermost and its spot */
    bool without_spots;
    ARRAY(struct event) events;
    struct intern event_names, texts, sites, samples;
    ARRAY(struct amount) amounts;
    struct numbered_text last_image, last_command;

    /* What has been added and not yet settled.  */
    struct intern_queue site_queue, sample_queue;
    ARRAY(struct waiting_sample) waiting;
    size_t stack_start; /* in site_queue */
    struct buf key;
};

/* A site is a symbol in an image.  Sites and samples are numbered from 0.  */
uint32_t profile_site_count(const struct profile *profile);
struct symbol profile_symbol(const struct profile *profile, uint32_t site);
uint32_t profile_sample_count(const struct profile *profile);
struct sample profile_sample(const struct profile *profile, uint32_t id);
/* Frame 0 is the innermost.  */
uint32_t sample_site(const struct sample *sample, size_t frame);
void profile_list_events(const struct profile *profile, struct buf *out);
/* The event called WANTED, or the first if that is NULL.  Reports a failure.  */
bool profile_choose_event(const struct profile *profile, const char *wanted, uint32_t *event);
void profile_free(struct profile *profile);

/* For readers.  */
uint32_t profile_event(struct profile *profile, struct span name, const char *unit);
void profile_begin_stack(struct profile *profile);
void profile_add_frame(struct profile *profile, const struct symbol *symbol);
enum frame_order { INNERMOST_FIRST, OUTERMOST_FIRST };
/* Count SAMPLE at the last stack, whatever its own sites.  False if a total would not fit.  */
bool profile_add(struct profile *profile, const struct sample *sample, enum frame_order order);
/* Sites and samples wait in a queue, so call this before asking for them.  */
void profile_settle(struct profile *profile);
/* Set each percentage from the weights, for reports that print none.  */
void profile_share_out(struct profile *profile);

#endif

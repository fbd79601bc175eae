/* A profile laid on its sources: what every writer shows.  Each sample is in one part, and each
   part is either on a line of a file that was found or among its function's unplaced samples.
   Every `sums` has one amount for each event, and "hottest" is by the first event.  */
#ifndef MLFILT_ANALYSIS_ANNOTATION_H
#define MLFILT_ANALYSIS_ANNOTATION_H

#include "analysis/figures.h"
#include "sources/find_source.h"

enum placement {
    ON_LINE = AT_LINE,             /* where the sampled instruction came from */
    ON_BRANCH = AT_BRANCH,         /* the start of its branch */
    ON_DEFINITION = AT_DEFINITION, /* the start of its function */
    NO_PLACE = AT_NO_LINE,
    NO_FILE,
    PAST_THE_END,
};

enum { PLACEMENT_COUNT = PAST_THE_END + 1 };

static inline bool is_placed(enum placement placement)
{
    return placement <= ON_DEFINITION;
}

/* A function that has samples of its own.  */
struct listed_function {
    uint32_t id; /* in the profile */
    struct span name;
    struct span label; /* with its place, and its symbol if another would read alike */
    struct span symbol, image;
    uint32_t category;
    uint32_t reference, line; /* of the definition; NO_ID if it is not known */
    /* Where its total is shown: the definition, else its hottest line, else NO_ID.  */
    uint32_t shown_file, shown_line;
    uint32_t next_shown_there;
    struct amount *sums;
    struct amount *unplaced; /* NULL if there are none */
    enum placement why_unplaced;
};

/* The samples of one function on one line.  */
struct part {
    uint32_t function;
    uint32_t reference, file, line; /* the first two may be NO_ID */
    enum placement placement;
    struct amount *sums;
};

/* A line with samples, a call, or a function's total.  */
struct mark {
    uint32_t line;
    uint32_t column;     /* of its first word, in bytes from 1 */
    struct amount *sums; /* NULL if it has no samples */
    enum placement placement;
    uint32_t function, function_count; /* the hottest there, and how many there are */
    uint32_t first_shown;              /* of the functions whose totals go here, or NO_ID */
    /* If there are stacks or a base: in the first event, the samples of which it is the innermost
       line, and those that have it anywhere.  */
    struct cost self[SIDE_COUNT], total[SIDE_COUNT];
    bool is_call;
    uint32_t first_row; /* if there are stacks: of the figures' rows that go here, plus one; or 0 */
};

/* A line of a file that was found.  Otherwise the file is NO_ID.  */
struct file_line {
    uint32_t file, line;
};

struct source_file {
    struct source_text source;
    bool is_newer; /* than the program or the profile */
    struct amount *sums;
    ARRAY(struct mark) marks; /* by line */
};

struct category {
    struct span name;
    struct amount *sums, *unplaced;
};

struct annotation {
    const struct figures *figures; /* of functions, in the first event */
    struct span mine_rule;
    double focused_percent; /* of the profile that --focus left, or 0 */
    int64_t saved_at;       /* when the profile was, as from modified_at; or 0 */
    ARRAY(struct event) events;
    struct amount *total, *unplaced, *by_placement[PLACEMENT_COUNT];
    double hottest_line; /* its percentage */

    /* These three are hottest first.  */
    ARRAY(struct listed_function) functions;
    ARRAY(struct source_file) files;
    ARRAY(struct category) categories;
    ARRAY(struct reference) references;
    size_t sampled_references;         /* those come first; the others only have calls */
    ARRAY(uint32_t) source_references; /* for each source of the profile, plus one; or 0 */
    ARRAY(uint32_t)
    row_functions; /* for each row of the figures, a function of the profile, likewise */
    ARRAY(uint32_t) next_rows; /* for each row, the next at its mark, likewise */
    ARRAY(struct part) parts;

    struct arena texts;
    struct objalloc *amounts;
};

/* The figures' event comes first here.  */
static inline uint32_t annotation_event_of(const struct annotation *annotation,
                                           const struct sample *sample)
{
    uint32_t first = annotation->figures->events[CURRENT];
    return sample->event == first ? 0 : sample->event + (sample->event < first);
}

/* Zeros, which last until annotation_free.  */
struct amount *sums_new(struct annotation *annotation);
void sums_add(const struct annotation *annotation, struct amount *sums, const struct amount *more);
/* Negative if A is the hotter.  */
int sums_compare(const struct amount *a, const struct amount *b);
/* Whether some event has samples there, and at least PERCENT of its own.  SUMS may be NULL.  */
bool sums_reach(const struct annotation *annotation, const struct amount *sums, double percent);

enum { HOTTEST = 4 };
/* From 1 to HOTTEST.  */
int heat_beside(double amount, double hottest);
/* The same beside the hottest line; 0 for no samples.  */
int heat_of(const struct annotation *annotation, const struct amount *sums);

/* NO_ID if there is none, or REFERENCE is NO_ID.  */
uint32_t annotation_file_of(const struct annotation *annotation, uint32_t reference);
/* Where the file was found, else its name as recorded; nothing for NO_ID.  */
struct span annotation_path_of(const struct annotation *annotation, uint32_t reference);
/* SOURCE is one of the current profile's, or NO_ID.  */
uint32_t annotation_reference_of(const struct annotation *annotation, uint32_t source);
struct file_line annotation_line(const struct annotation *annotation, uint32_t source,
                                 uint32_t line);
/* NULL for a row that the current profile has no function for.  */
const struct function *annotation_function_of_row(const struct annotation *annotation,
                                                  uint32_t row);
/* Whether PATH is one of the sources, under any name.  */
bool annotation_has_source(const struct annotation *annotation, const char *path);
void annotation_free(struct annotation *annotation);

#endif

/* Sorts symbols into program, collector, kernel and so on, by the rules of the user's maps
   and then of those in maps/.  A rule can depend on an image's language, so show every symbol
   to categories_observe before asking for any category.  */
#ifndef MLFILT_NAMES_CATEGORY_H
#define MLFILT_NAMES_CATEGORY_H

#include "names/resolver.h"

/* The categories of maps/.  A user's map may bring others, which are known only by their names.  */
enum category_kind {
    CATEGORY_USERS,
    CATEGORY_PROGRAM,
    CATEGORY_STANDARD_LIBRARY,
    CATEGORY_MAJOR_GC,
    CATEGORY_MINOR_GC,
    CATEGORY_COMPACTION,
    CATEGORY_GC,       /* the rest of the collector */
    CATEGORY_USERS_GC, /* a user's "GC roots" or "my GC" */
    CATEGORY_ALLOCATION,
    CATEGORY_WRITE_BARRIER,
    CATEGORY_COMPARE_AND_HASH,
    CATEGORY_DOMAIN_SYNC,
    CATEGORY_GLUE,
    CATEGORY_BIGNUMS,
    CATEGORY_RUNTIME,
    CATEGORY_C_LIBRARY,
    CATEGORY_OTHER_LIBRARIES,
    CATEGORY_OTHER_C_CODE,
    CATEGORY_KERNEL,
    CATEGORY_UNKNOWN,
    CATEGORY_WAITING,
    CATEGORY_IDLE, /* no rule gives it; see analysis/idle.h */
    CATEGORY_NOT_SAMPLED,
    CATEGORY_OTHER_PROGRAMS, /* no rule gives it; see analysis/programs.h */
    CATEGORY_KIND_COUNT
};

struct span category_name(enum category_kind kind);
enum category_kind category_kind_of(struct span name);

static inline bool category_is_collector(enum category_kind kind)
{
    return kind >= CATEGORY_MAJOR_GC && kind <= CATEGORY_USERS_GC;
}

struct categories {
    struct map_set shipped;
    struct map_set *user;
    struct intern images;
    struct intern languages; /* each tagged with an image that has it */
};

/* Reports a failure, after which they must still be freed.  */
bool categories_load(struct categories *categories, struct map_set *user);
void categories_declare(struct categories *categories, struct span image, struct span language);
void categories_observe(struct categories *categories, struct symbol symbol);
/* Lasts as long as the maps.  */
struct span category_of(struct categories *categories, struct symbol symbol,
                        const struct name *name);
void categories_free(struct categories *categories);

#endif

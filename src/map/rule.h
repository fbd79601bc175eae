/* A rule is an entry for every symbol that a PCRE2 pattern matches from end to end.  */
#ifndef MLFILT_MAP_RULE_H
#define MLFILT_MAP_RULE_H

#include "map/entry.h"

struct rule {
    struct map_entry entry;
    struct rule_conditions conditions;
    struct patterns *patterns;
    const char *path;
    size_t line;
};

struct rule_subject {
    struct span symbol, image, file, name;
};

enum rule_result { RULE_MATCHES, RULE_DIFFERS, RULE_PAST_LIMIT };

/* Compile the patterns of a rule whose other fields are set.  Reports a failure, after which
   the rule must still be freed.  */
bool rule_compile(struct rule *rule);
void rule_free(struct rule *rule);

/* Tests all conditions but "only".  The first RULE_PAST_LIMIT of a run is reported.  */
enum rule_result rule_match(const struct rule *rule, const struct rule_subject *subject);
/* Add the rule's name, with $1 and the like taken from SYMBOL, which it matches.  */
bool rule_add_name(const struct rule *rule, struct span symbol, struct buf *out);

#endif

/* How each function is shown: its name, and what tells it from others of that name and line.  */
#ifndef MLFILT_MAPMAKER_OCAML_TITLES_H
#define MLFILT_MAPMAKER_OCAML_TITLES_H

#include "mapmaker/ocaml/program.h"

/* Counts equal keys.  */
struct key_counts {
    struct intern keys;
    ARRAY(uint32_t) counts;
};

uint32_t key_counts_add(struct key_counts *key_counts, uint32_t tag, struct span key);
uint32_t key_counts_count(const struct key_counts *key_counts, uint32_t id);
void key_counts_free(struct key_counts *key_counts);

struct titles {
    const struct program *program;
    struct title *titles;
    struct key_counts lines, columns;
    struct buf text;
};

/* Call this first, once the functions are named.  */
void titles_make(struct titles *titles, const struct program *program);
struct span title_name(const struct titles *titles, const struct ocaml_function *function);
/* These two last until the next call of either.  */
struct span title_stamp(struct titles *titles, const struct ocaml_function *function);
struct span title_of_scope(struct titles *titles, struct span scope);
void titles_free(struct titles *titles);

#endif

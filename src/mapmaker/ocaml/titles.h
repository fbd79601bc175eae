/* How each function is shown: its name, and what tells it from others of that name and line.  */
#ifndef MLFILT_MAPMAKER_OCAML_TITLES_H
#define MLFILT_MAPMAKER_OCAML_TITLES_H

#include "mapmaker/ocaml/program.h"

/* Counts equal keys.  */
struct census {
    struct intern keys;
    ARRAY(uint32_t) counts;
};

uint32_t census_add(struct census *census, uint32_t tag, struct span key);
uint32_t census_count(const struct census *census, uint32_t id);
void census_free(struct census *census);

struct titles {
    const struct program *program;
    struct title *titles;
    struct census lines, columns;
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

/* Sorts symbols into program, collector, kernel and so on, by the rules of the user's maps
   and then of those in maps/.  A rule can depend on an image's language, so show every symbol
   to categories_observe before asking for any category.  */
#ifndef MLFILT_NAMES_CATEGORY_H
#define MLFILT_NAMES_CATEGORY_H

#include "names/resolver.h"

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

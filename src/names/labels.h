/* What a symbol is added up under: its function, module, file or category.  */
#ifndef MLFILT_NAMES_LABELS_H
#define MLFILT_NAMES_LABELS_H

#include "names/category.h"
#include "names/name_cache.h"

enum merge { MERGE_NONE, MERGE_FUNCTION, MERGE_MODULE, MERGE_FILE, MERGE_CATEGORY };

struct labeler {
    struct name_cache *names;
    enum merge merge;
    bool has_categories;
    struct categories categories;
    struct buf text;
};

/* Categories are loaded if MERGE needs them or WITH_CATEGORIES is set.  Reports a failure,
   after which the labeler must still be freed.  */
bool labeler_init(struct labeler *labeler, struct name_cache *names, enum merge merge,
                  bool with_categories);
/* Show it every symbol of a report before asking for a label or a category.  */
void labeler_observe(struct labeler *labeler, struct symbol symbol);
void labeler_free(struct labeler *labeler);

/* Resolve SYMBOL, as the function that a clone is of unless merge is MERGE_NONE.  PLACE is the
   "file:line" that the report gives for it, or nothing.  *OUT lasts until the next call.  */
void label_function(struct labeler *labeler, struct symbol symbol, struct span place,
                    struct name *out);
struct span label_category(struct labeler *labeler, struct symbol symbol, const struct name *name);
/* Turn a function's name into that of its module, file or category, as merge asks.  */
void label_widen(struct labeler *labeler, struct symbol symbol, struct span place,
                 struct name *name);
/* Add bytes that are equal for two names just when they are of one definition.  */
void label_add_identity(const struct name *name, struct buf *out);

#endif

/* The table of functions: the one answer to "are these two symbols the same function?", and to
   "what is it added up under?".  Call functions_init, then functions_observe with every symbol,
   and only then functions_find.  */
#ifndef MLFILT_NAMES_FUNCTIONS_H
#define MLFILT_NAMES_FUNCTIONS_H

#include "names/category.h"

/* BY_SYMBOL adds nothing up, and so also keeps a C function's clones apart.  */
enum grouping { BY_SYMBOL, BY_FUNCTION, BY_MODULE, BY_FILE, BY_CATEGORY };

/* What helps to find a function in another build.  A field is 0 if it is not known.  */
struct function_traits {
    /* Its place in source order, from 0, among all the program's functions of its name and file. */
    uint32_t sibling, sibling_count;
    uint32_t shape;  /* a hash of the order of its code's lines, counted from its first */
    uint32_t size;   /* of its code */
    uint32_t family; /* a hash of all the siblings' shapes and sizes, in their order */
};

/* A definition in an image.  Modules, files and categories have entries of this kind too.  */
struct function {
    struct span name, suffix, stamp, image;
    struct place place;
    struct span module;      /* the start of its name, or nothing */
    struct span category;    /* if the table was asked for categories */
    enum category_kind kind; /* of that category */
    enum name_origin origin;
    bool is_opaque; /* as in struct name */
    uint32_t group; /* the entry that it is added up under, which may be itself */
    /* Where it is defined, as a profile knows it: a source of the profile or NO_ID, and a line.  */
    uint32_t source, line;
    struct function_traits traits;
};

struct functions {
    struct resolver *resolver;
    enum grouping grouping;
    bool with_categories;
    ARRAY(struct function) list;

    struct intern keys;
    struct categories categories;
    struct buf key, label;
};

/* If not, functions_observe need not be called.  */
static inline bool functions_need_rules(const struct functions *functions)
{
    return functions->with_categories || functions->grouping > BY_FUNCTION;
}

/* Reports a failure, after which the table must still be freed.  */
bool functions_init(struct functions *functions, struct resolver *resolver, enum grouping grouping,
                    bool with_categories);
void functions_observe(struct functions *functions, struct symbol symbol);
/* LANGUAGE is that of the symbols without an image, or NULL.  */
void functions_declare(struct functions *functions, const char *language);

/* Resolve SYMBOL into *NAME, which lasts until the next call, and give its function's number.
   PLACE is the "file:line" that the report gives for it, or nothing.  */
uint32_t functions_find(struct functions *functions, struct symbol symbol, struct span place,
                        struct name *name);
/* The same for a NAME that is known already, such as that of a function inlined in SYMBOL.  */
uint32_t functions_add(struct functions *functions, struct symbol symbol, const struct name *name);
/* The same for one that a recording has kept whole.  CATEGORY must outlive the table.  */
uint32_t functions_restore(struct functions *functions, struct symbol symbol,
                           const struct name *name, struct span category);
void functions_free(struct functions *functions);

/* Whether it is the standard library's or the compiler's, and so calls others only on its caller's
 * behalf.  */
static inline bool function_is_helper(const struct function *function)
{
    return function->kind == CATEGORY_STANDARD_LIBRARY || function->kind == CATEGORY_GLUE;
}

/* A map also lists C functions, by their addresses, but with no place.  */
static inline bool function_is_ml(const struct function *function)
{
    return function->origin == NAMED_BY_LANGUAGE ||
           (function->origin == NAMED_BY_MAP &&
            (function->place.file.len || function->kind == CATEGORY_PROGRAM));
}

/* Whether it is a unit's top-level code, which is defined at line 1 and lies all over its file.  */
bool function_is_unit_code(const struct function *function);

/* For spell.  */
struct name function_name(const struct function *function);
/* Bytes that are equal just for one definition, in whichever image.  */
struct span function_definition(const struct function *function);

#endif

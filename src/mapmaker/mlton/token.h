/* A statement, reduced to what a dump and the assembly's comments both show of it: the name of a
   primitive, or a load or store with its offset.  Variables have other names there, and moves
   between them come and go.  */
#ifndef MLFILT_MAPMAKER_MLTON_TOKEN_H
#define MLFILT_MAPMAKER_MLTON_TOKEN_H

#include "base/span.h"

/* Any other token is a hash.  */
enum {
    TOKEN_NONE,     /* a move, or the compiler's own bookkeeping */
    TOKEN_START,    /* stands for the label of a block */
    TOKEN_TRANSFER, /* stands for the call, return or switch that ends one */
    TOKEN_UNKNOWN,  /* of a dump; it matches nothing */
    TOKEN_OBJECT,
    FIRST_HASHED_TOKEN,
};

/* TEXT is a statement with its lines joined, or a comment without its "begin: ".  *FIELDS is for
   token_take_field.  */
uint32_t token_of(struct span text, struct span *fields);
/* A new object is one statement in a dump, and in the assembly a store follows for each field.
   Gives the next of those, or TOKEN_NONE.  */
uint32_t token_take_field(struct span *fields);

#endif

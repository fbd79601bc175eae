/* The statement that ends a block of a dump, and says where control goes next.  Variables and
   labels are numbered apart, so only its position shows that a word is a label.  */
#ifndef MLFILT_MAPMAKER_MLTON_TRANSFER_H
#define MLFILT_MAPMAKER_MLTON_TRANSFER_H

#include "base/span.h"

enum transfer_kind { TRANSFER_GOTO, TRANSFER_SWITCH, TRANSFER_CALL, TRANSFER_EXIT };

struct transfer {
    enum transfer_kind kind;
    struct span targets; /* the part of the text in which every label is a successor */
};

/* TEXT has its lines joined.  False if it is some other statement, or only part of one.  */
bool transfer_parse(struct span text, struct transfer *out);
/* The next successor, or nothing.  *IS_CONTINUATION: ML code returns or raises to it.  */
struct span transfer_take_target(struct transfer *transfer, bool *is_continuation);

#endif

/* MLton's labels: an identifier with its symbols spelled out, "_", and a number.  */
#ifndef MLFILT_LANGUAGES_MLTON_LABELS_H
#define MLFILT_LANGUAGES_MLTON_LABELS_H

#include "base/buf.h"

#define MLTON_DUMP_SUFFIX ".implementProfiling.pre.rssa"
/* The way in from C, which lies among the labels.  Only the native back end has it.  */
#define MLTON_GATE "MLton_jumpToSML"

/* The identifier of LABEL, or nothing if it is not of that form.  */
struct span mlton_label_stem(struct span label);
/* Add STEM with "Prime", "LtPlusGt" and the like turned back, where no programmer would have
   written them so.  */
void mlton_unspell(struct span stem, struct buf *out);
/* Add an identifier as it is written in a label.  */
void mlton_spell(struct span identifier, struct buf *out);

#endif

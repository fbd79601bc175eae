/* MLton's labels: an identifier with its symbols spelled out, "_", and a number.  */
#ifndef MLFILT_LANGUAGES_MLTON_LABELS_H
#define MLFILT_LANGUAGES_MLTON_LABELS_H

#include "base/buf.h"
#include "base/bytes.h"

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

/* On x86-64 a return point starts with "add $-SIZE,%rbp", which pops its frame.  Take that from
   CODE and give SIZE, or 0 if CODE starts otherwise.  */
static inline uint32_t mlton_take_pop(struct span *code)
{
    size_t width = span_take(code, "\x48\x83\xc5") ? 1 : span_take(code, "\x48\x81\xc5") ? 4 : 0;
    if (!width || code->len < width)
        return 0;
    int64_t change = width == 1 ? (int8_t)*code->ptr : int32_at(code->ptr);
    *code = span_from(*code, width);
    return change < 0 ? (uint32_t)-change : 0;
}

#endif

/* A program's ML code as the code generator left it: compiled functions and their labels.  */
#ifndef MLFILT_MAPMAKER_MLTON_CODE_H
#define MLFILT_MAPMAKER_MLTON_CODE_H

#include "base/intern.h"
#include "elf/binary.h"

struct code_function {
    struct span label;
    uint32_t frame; /* in the dump; NO_ID without one */
};

struct code_label {
    struct span name;
    const struct binary_symbol *symbol; /* its own, or that of the C function that holds it */
    uint32_t function;
    uint32_t block; /* in the dump; NO_ID without one, or if the label was made later */
};

/* From ADDRESS to the next piece, the instructions are those of FRAME.  */
struct code_piece {
    uint64_t address;
    uint32_t frame; /* NO_ID if that is not known */
};

struct code {
    bool is_native;
    ARRAY(struct code_function) functions;
    ARRAY(struct code_label)
    labels;              /* entries too; in the order of the symbols, then by function */
    struct intern names; /* of labels that are not symbols */
    ARRAY(struct code_piece) pieces; /* by address; none without the assembly */
};

static inline void code_free(struct code *code)
{
    ARRAY_FREE(code->functions);
    ARRAY_FREE(code->labels);
    ARRAY_FREE(code->pieces);
    intern_free(&code->names);
}

#endif

/* What a stack walker needs to know of OCaml's x86-64 code where its call frame information is
   missing or wrong.  */
#ifndef MLFILT_UNWIND_FRAME_SIZES_H
#define MLFILT_UNWIND_FRAME_SIZES_H

#include "elf/binary.h"
#include "unwind/memory.h"

struct frame_size {
    uint64_t return_address; /* as in the file */
    uint32_t size;           /* with the return address above it */
};

/* All zeros is an empty table.  */
struct frame_sizes {
    ARRAY(struct frame_size) sites;
};

/* Read the frametables among SYMBOLS.  They are read from the running program, which has
   relocated them, and where the file lies at BIAS.  */
void frame_sizes_read(struct frame_sizes *sizes, const struct binary_symbol *symbols, size_t count,
                      struct memory *memory, uint64_t bias);
/* 0 if no call of ML code returns there.  */
uint32_t frame_sizes_find(const struct frame_sizes *sizes, uint64_t return_address);

/* A raise cuts the stack and then jumps, and in between the call frame information describes a
   frame that is gone.  */
enum raise_step {
    NOT_RAISING,
    HANDLER_IN_SECOND_WORD, /* of the stack */
    HANDLER_IN_FIRST_WORD,
    HANDLER_IN_R11,
};

enum raise_step raise_step_at(struct memory *memory, uint64_t pc);

#endif

/* What a stack walker needs to know of OCaml's x86-64 code where its call frame information is
   missing or wrong.  */
#ifndef MLFILT_UNWIND_FRAME_SIZES_H
#define MLFILT_UNWIND_FRAME_SIZES_H

#include "elf/binary.h"
#include "languages/ocaml/frametable.h"
#include "unwind/memory.h"

/* Fill an all-zero SIZES from the frametables among BINARY's symbols.  */
void frame_sizes_read(frame_sizes *sizes, struct binary *binary);
/* 0 if no call of ML code returns there.  */
uint32_t frame_sizes_find(const frame_sizes *sizes, uint64_t return_address);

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

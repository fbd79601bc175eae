/* What a stack walker needs to know of OCaml's x86-64 code where its call frame information is
   missing or wrong.  */
#ifndef MLFILT_UNWIND_OCAML_STACK_H
#define MLFILT_UNWIND_OCAML_STACK_H

#include "elf/binary.h"
#include "languages/ocaml/frametable.h"
#include "unwind/memory.h"

/* Fill an all-zero SIZES from the frametables among BINARY's symbols.  False if it has none.  */
bool frame_sizes_read(frame_sizes *sizes, struct binary *binary);
/* 0 if no call of ML code returns there.  */
uint32_t frame_sizes_find(const frame_sizes *sizes, uint64_t return_address);

/* The places where the call frame information does not lead to the caller.  */
enum ocaml_step {
    OCAML_ORDINARY,
    /* A raise has cut the stack, and has yet to jump to its handler.  */
    HANDLER_IN_SECOND_WORD, /* of the stack */
    HANDLER_IN_FIRST_WORD,
    HANDLER_IN_R11,
    /* A raise is saving a backtrace.  OCaml 4 has dropped the return address by then, so only the
       innermost "try" is known: %r14 points to that, or since 4.10 to a state that does.  */
    TRAP_IN_R14,
    TRAP_IN_STATE,
    RAISER_IN_R13, /* OCaml 5 has left the ML stack */
    RAISER_IN_R13_AFTER_RBP,
    /* The return address is the first word of the stack, or the second, whatever the CFI says.  */
    RETURN_ADDRESS_FIRST,
    RETURN_ADDRESS_SECOND,
    /* OCaml 5.0 to 5.3 push a stub's arguments with a rule that libdw rejects.  The one at the
       start of that code still holds.  */
    PUSHING_ARGUMENTS,
    /* Where ML code returns to C code that called it, and where a fiber returns to its parent.  */
    CALLBACK_RETURN,
    FIBER_RETURN,
};

struct ocaml_spot {
    uint8_t step;     /* an enum ocaml_step */
    uint8_t distance; /* from the start of the code that was recognised */
};

struct ocaml_spot ocaml_spot_at(struct memory *memory, uint64_t pc);

/* While C code calls back into a fiber, the runtime hides the fiber's parent from it, and keeps
   that as a root in its own frame.  Given that frame's bounds, find the parent's stack pointer.  */
bool ocaml_find_hidden_parent(struct memory *memory, uint64_t start, uint64_t end, uint64_t *sp);

/* Where the state has the innermost "try", from 4.10 to 4.14.  */
enum { OCAML_4_TRAP_OFFSET = 0x10 };

#endif

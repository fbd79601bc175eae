/* The ML stack of a running program from MLton's x86-64 back end.  It lies in the heap and grows
   upward.  Each frame ends with a return address, and the word before that address is an index
   into a table of frame sizes.  Call mlton_stack_find, mlton_stack_is_kept, then the others.
   Addresses in the struct are as in the file, and BIAS is where the program has that.  */
#ifndef MLFILT_UNWIND_MLTON_STACK_H
#define MLFILT_UNWIND_MLTON_STACK_H

#include "elf/binary.h"
#include "unwind/address_index.h"
#include "unwind/memory.h"

typedef ARRAY(uint64_t) code_addresses;

struct mlton_stack {
    uint64_t code_start, code_end; /* of the ML code */
    uint64_t state, state_size, frame_table, frame_count, c_stack;
    uint64_t bottom_offset; /* in the state, which differs between releases; 0 until it is seen */
    bool has_two_kinds;     /* of frame, as in MLton 20210117 */
    struct address_index return_addresses;
    ARRAY(struct return_point) return_points;
};

/* Fill an all-zero STACK.  False if SYMBOLS are not of such a program.  */
bool mlton_stack_find(struct mlton_stack *stack, const struct binary_symbol *symbols, size_t count);
/* Whether the code stores the top of the stack at each call and return, as it does when it is
   compiled for profiling.  If not, what is stored is stale and a walk would give false callers.  */
bool mlton_stack_is_kept(struct mlton_stack *stack, struct memory *memory, uint64_t bias);
void mlton_stack_free(struct mlton_stack *stack);

static inline bool mlton_stack_has_code(const struct mlton_stack *stack, uint64_t address)
{
    return address >= stack->code_start && address < stack->code_end;
}

/* For a thread whose stack pointer is SP: the address in ML code to which its C code will return,
   or 0 if ML code did not call it.  */
uint64_t mlton_stack_c_caller(const struct mlton_stack *stack, struct memory *memory, uint64_t bias,
                              uint64_t sp);
/* Add up to LIMIT return addresses, innermost first, for the callers of the function at PC.
   True if they reach the bottom.  */
bool mlton_stack_walk(struct mlton_stack *stack, struct memory *memory, uint64_t bias, uint64_t pc,
                      size_t limit, code_addresses *callers);

#endif

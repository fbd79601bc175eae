/* The stubs through which x86-64 code calls another file's functions.  They have no symbols, and
   some linkers give them no call frame information.  */
#ifndef MLFILT_ELF_PLT_H
#define MLFILT_ELF_PLT_H

#include "elf/binary.h"

/* Add a symbol "NAME@plt" for each stub, as objdump and gdb show them.  */
void plt_add_symbols(struct binary *binary);
/* After that: if ADDRESS is in a stub, how many bytes of the stack belong to the call, with the
   return address as their last; or else 0.  */
uint32_t plt_frame_size(struct binary *binary, uint64_t address);

#endif

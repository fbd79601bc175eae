/* Finds the addresses that x86-64 or arm64 code loads or calls; in other code it finds none.
   It matches patterns and does not decode, so on x86-64 an operand may pass for an instruction:
   use only an address at which something is known to start.  */
#ifndef MLFILT_MAPMAKER_INSTRUCTIONS_H
#define MLFILT_MAPMAKER_INSTRUCTIONS_H

#include "elf/binary.h"

struct code_scan {
    struct binary *binary;
    struct span rest;
    uint64_t address;  /* of the rest */
    uint64_t found_at; /* the instruction last found */
};

struct code_scan code_scan_of(struct binary *binary, uint64_t address, uint64_t size);
/* The next address of a symbol that is put in a register, directly or from the offset table.  */
bool code_next_address(struct code_scan *scan, uint64_t *address);
/* The target of the next direct call or far jump.  */
bool code_next_call(struct code_scan *scan, uint64_t *target);

#endif

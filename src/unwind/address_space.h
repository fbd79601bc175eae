/* Which file's code lies where in one process.  The list is read when an address is in no known
   mapping, or in one that no longer holds its file.  All zeros is an empty one.  */
#ifndef MLFILT_UNWIND_ADDRESS_SPACE_H
#define MLFILT_UNWIND_ADDRESS_SPACE_H

#include "elf/mapped_file.h"
#include "unwind/memory.h"

struct mapping {
    uint64_t start, end;
    uint64_t bias;           /* an address here, less the file's own for the same byte */
    struct mapped_elf *file; /* NULL for code made at run time */
    bool is_program;
    bool is_permanent;   /* it is never unloaded */
    uint64_t checked_at; /* the last visit in which it was seen to hold the file */
};

struct address_space {
    ARRAY(struct mapping) mappings; /* by address */
    uint64_t first_sp;              /* as exec left it */
    uint64_t visit, read_at;
    pid_t tid;
    mapped_files *files;
    struct memory *memory;
};

/* Call this first, each time that the thread TID of the process has stopped.  */
void address_space_visit(struct address_space *space, pid_t tid, mapped_files *files,
                         struct memory *memory);
/* NULL if ADDRESS is not code.  Valid until the next call.  */
const struct mapping *address_space_find(struct address_space *space, uint64_t address);
/* Likewise, but the list is not read again: for a word that may well be no address of code.  */
const struct mapping *address_space_find_listed(struct address_space *space, uint64_t address);
void address_space_free(struct address_space *space);

#endif

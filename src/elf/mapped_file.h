/* An ELF file that a traced program has mapped.  It stays open, so that its names are those of
   the code that ran even if its path is rebuilt or deleted.  */
#ifndef MLFILT_ELF_MAPPED_FILE_H
#define MLFILT_ELF_MAPPED_FILE_H

#include "elf/binary.h"

#include <elfutils/libdw.h>
#include <sys/stat.h>

struct mapped_elf {
    uint32_t number; /* in its list, from 1 */
    char *path;
    struct binary binary; /* its ELF is NULL if the file could not be opened */
    struct stat status;
    Dwarf *dwarf;
    bool has_sought_dwarf;
    struct buf head; /* its first bytes, which have its layout and build id */
    uint64_t head_address;
    bool has_read_symbols;
    struct code_rules *rules; /* the unwinder's */
};

typedef ARRAY(struct mapped_elf *) mapped_files;

/* The entry of FILES for FD, which is given away and may be -1.  */
struct mapped_elf *mapped_files_add(mapped_files *files, const char *path, int fd);
/* Free each file's rules first.  */
void mapped_files_free(mapped_files *files);

/* The address in FILE's own terms of its code at OFFSET.  False if that is no code.  */
bool mapped_file_address(const struct mapped_elf *file, uint64_t offset, uint64_t *address);
/* Whether it has been written over in place, so that what it now holds did not run.  */
bool mapped_file_has_changed(const struct mapped_elf *file);
/* The debug information in the file itself, or NULL.  */
Dwarf *mapped_file_dwarf(struct mapped_elf *file);
/* Fill its binary's symbols.  */
void mapped_file_read_symbols(struct mapped_elf *file);

#endif

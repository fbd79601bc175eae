/* An ELF file that a running program has mapped.  Its names must be those of the code that ran,
   even if its path is rebuilt or deleted, and a run may have more such files than we may have
   descriptors.  So we map each file too, which keeps its bytes alive, and open it only for a
   moment.  That mapping is never touched, since a file that was cut short would then kill us.  */
#ifndef MLFILT_ELF_MAPPED_FILE_H
#define MLFILT_ELF_MAPPED_FILE_H

#include "elf/binary.h"

#include <elfutils/libdw.h>
#include <sys/stat.h>

struct mapped_elf {
    uint32_t number; /* in its list, from 1 */
    char *path;
    struct stat status;
    struct span kept; /* our mapping */
    uint32_t checksum;
    bool is_written_over; /* in place, so that what it now holds did not run */

    struct binary binary; /* its ELF is NULL if the file could not be read */
    struct buf head;      /* its first bytes, which have its layout and build id */
    uint64_t head_address;
    bool has_sought_dwarf, is_indexed;
    struct binary dwarf_source; /* the same file, opened again when its DWARF is first needed */
    Dwarf *dwarf;
    struct code_rules *rules; /* the unwinder's */
};

typedef ARRAY(struct mapped_elf *) mapped_files;

/* The entry of FILES for FD, which is given away and may be -1.  Only its headers are read.  */
struct mapped_elf *mapped_files_add(mapped_files *files, const char *path, int fd);
/* Free each file's rules first.  */
void mapped_files_free(mapped_files *files);

/* The address in FILE's own terms of its code at OFFSET.  False if that is no code.  */
bool mapped_file_address(const struct mapped_elf *file, uint64_t offset, uint64_t *address);
/* Whether its path still leads to it.  */
bool mapped_file_is_in_place(const struct mapped_elf *file);
/* A descriptor of the file as it ran, or of a copy.  -1 if it was written over.  */
int mapped_file_open(struct mapped_elf *file);
/* Read its binary's symbols, once.  If that gives true, the binary's sections can be read too,
   until the caller calls binary_detach.  */
bool mapped_file_load(struct mapped_elf *file);
/* The debug information in the file or in its debug file, or NULL.  */
Dwarf *mapped_file_dwarf(struct mapped_elf *file);

#endif

/* An ELF file's sections as bytes: a quick and silent look, before any symbol is read, and the
   adding of one.  Spans last until raw_sections_close.  */
#ifndef MLFILT_ELF_RAW_SECTIONS_H
#define MLFILT_ELF_RAW_SECTIONS_H

#include "base/span.h"

struct raw_sections {
    int fd;
    struct Elf *elf;
};

enum raw_kind { RAW_SYMBOL_NAMES, RAW_CONSTANTS };

/* False if PATH is no sound ELF file; binary_open says why.  Call raw_sections_close either way. */
bool raw_sections_open(struct raw_sections *file, const char *path);
void raw_sections_close(struct raw_sections *file);
/* Whether there is a section NAME.  *BYTES is empty if they cannot be read.  */
bool raw_sections_find(const struct raw_sections *file, const char *name, struct span *bytes);
/* The same in a file that was opened otherwise.  NULL if there is none.  */
struct Elf_Scn *find_elf_section(struct Elf *elf, const char *name);
/* Whether a section of this KIND has TEXT, followed by a NUL.  */
bool raw_sections_hold(const struct raw_sections *file, enum raw_kind kind, struct span text);

/* Replace the file at PATH, all at once, by one whose section NAME is BYTES and is not loaded.
   No other section moves, but the table of their names.  Reports a failure.  */
bool raw_sections_put(const char *path, const char *name, struct span bytes);

#endif

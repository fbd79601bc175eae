/* dwz moves the strings that programs share, folders among them, to an alternate debug file.
   libdw does not look for that under another folder, and cannot open one that has only strings,
   as that of OCaml programs may.  */
#ifndef MLFILT_ELF_SHARED_STRINGS_H
#define MLFILT_ELF_SHARED_STRINGS_H

#include "base/buf.h"

#include <elfutils/libdw.h>

/* The uncompressed bytes of the section that is called WANTED, or none.  */
struct span debug_section(Elf *elf, const char *wanted);
/* Copy those of DWARF's alternate file, if it has one under DEBUG_DIR or where its link says.  */
void shared_strings_read(struct buf *strings, Dwarf *dwarf, const char *debug_dir);
/* The text of DIE's attribute NAME, wherever that is kept; or nothing.  */
struct span attribute_text(const struct buf *strings, Dwarf_Die *die, unsigned name);

#endif

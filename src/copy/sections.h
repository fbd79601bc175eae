/* The sections of a copy that is being made.  Call copy_file_open, change them, and then call
   copy_file_write.  Only 64-bit files of this machine's byte order are taken, so that others may
   read and write the sections' bytes as C's types.  */
#ifndef MLFILT_COPY_SECTIONS_H
#define MLFILT_COPY_SECTIONS_H

#include "base/array.h"
#include "elf/sections.h"

/* Its bytes are KEPT, which are the original's, and then ADDED.  */
struct copy_section {
    struct buf name;
    bool has_new_name;
    uint32_t index;
    Elf64_Shdr header;
    struct span kept;
    struct buf added;
};

struct copy_file {
    const char *path; /* of the original */
    Elf *original;
    ARRAY(struct copy_section *) sections; /* by index */
};

/* Reports a failure.  Call copy_file_close either way.  */
bool copy_file_open(struct copy_file *file, const char *path);
/* Write to the empty regular file at FD, which messages call NAME.  Reports a failure.  */
bool copy_file_write(struct copy_file *file, int fd, const char *name);
void copy_file_close(struct copy_file *file);

/* NULL if there is none.  */
struct copy_section *copy_file_find(const struct copy_file *file, const char *name);
/* The section NAME, which is made if need be.  */
struct copy_section *copy_file_section(struct copy_file *file, const char *name);

/* Move the kept bytes to ADDED, where they can be changed.  Call it before adding any.  */
void copy_section_own(struct copy_section *section);
/* Empty a section that is not loaded, and rename it so that no tool looks into it.  */
void copy_section_retire(struct copy_section *section);

static inline size_t copy_section_size(const struct copy_section *section)
{
    return section->kept.len + section->added.len;
}

#endif

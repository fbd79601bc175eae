/* Where the compiler and opam keep libraries.  An installed source has lost the folders that it
   was compiled in, so these are listed once, on the first question.  All zeros is ready.  */
#ifndef MLFILT_SOURCES_INSTALLED_H
#define MLFILT_SOURCES_INSTALLED_H

#include "base/intern.h"

struct installed {
    bool has_roots;
    struct intern folders; /* real paths */
    uint32_t listed;       /* so many of them have been read */
    struct intern files;   /* a file's name, tagged 0, 1, 2... for each folder that has one */
    ARRAY(uint32_t) folder_of_file;
};

/* If DIRECTORY is one where opam built a package, add that switch's libraries.  */
void installed_add_switch(struct installed *installed, struct span directory);
/* The folder that is number NTH, from 0, of those with a source or an archive called NAME.
   Nothing after the last.  */
struct span installed_folder_with(struct installed *installed, struct span name, uint32_t nth);
void installed_free(struct installed *installed);

#endif

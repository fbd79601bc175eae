/* Where the compiler and opam keep libraries.  An installed source has lost the folders that it
   was compiled in, so these are listed once, on the first question.  All zeros is ready.  */
#ifndef MLFILT_SOURCES_INSTALLED_H
#define MLFILT_SOURCES_INSTALLED_H

#include "base/intern.h"
#include "languages/language.h"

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

/* Add to FOLDERS the real path of each folder that may hold LIBRARY: that of its variable, and
   those beside each folder of PATH.  */
void find_library_folders(struct intern *folders, const struct standard_library *library);
/* Whether NAME is of a language whose libraries are compiled in one place and installed in another.
 */
bool is_packaged_source(struct span name);
/* Nothing if it is not set, or NAME is NULL.  */
struct span environment_value(const char *name);

#endif

/* What can be told from the name that a profile gives an image.  */
#ifndef MLFILT_BUILDS_IMAGE_NAME_H
#define MLFILT_BUILDS_IMAGE_NAME_H

#include "base/span.h"

#define KERNEL_IMAGE SPAN("[kernel.kallsyms]")

/* Without its folder, or the " (deleted)" of a file that was replaced.  */
struct span image_file_name(struct span image);
/* Its file name without an ending such as ".debug".  */
struct span image_stem(struct span image);
/* Whether two names are of one program, such as "/bin/prog" and "prog.debug".  */
bool image_names_agree(struct span a, struct span b);
/* The kernel, a shared library or anonymous memory.  */
bool image_is_shared(struct span image);
/* It is no file that a process mapped.  */
bool image_is_kernel_or_anonymous(struct span image);

#endif

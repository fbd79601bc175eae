/* What can be told from the name that a report gives an image.  */
#ifndef MLFILT_NAMES_IMAGE_NAME_H
#define MLFILT_NAMES_IMAGE_NAME_H

#include "base/span.h"

#define KERNEL_IMAGE SPAN("[kernel.kallsyms]")

/* Without its folder, or the " (deleted)" of a file that was replaced.  */
struct span image_file_name(struct span image);
/* Whether two names are of one program, such as "/bin/prog" and "prog.debug".  */
bool image_names_agree(struct span a, struct span b);
/* The kernel, a shared library or anonymous memory.  */
bool image_is_shared(struct span image);

#endif

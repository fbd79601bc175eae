/* Where the package's other files are, in the build tree and once installed.  */
#ifndef MLFILT_BASE_INSTALL_H
#define MLFILT_BASE_INSTALL_H

/* Both give a path for the caller to free.  */
char *installed_program(const char *name);
char *installed_map(const char *name);

#endif

/* A sign of life on standard error, if that is a terminal and the work takes long.  */
#ifndef MLFILT_CLI_PROGRESS_H
#define MLFILT_CLI_PROGRESS_H

/* FD is being read.  If it is a regular file, its share is shown.  This takes SIGALRM.  */
void progress_start(int fd);
void progress_stop(void);

#endif

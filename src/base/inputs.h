/* The files that this process reads, by device and inode, so that no writer replaces one under
   any of its names.  reader.h notes what it reads.  Note any other input, such as one that a
   library or a child process opens, before the output is closed.  */
#ifndef MLFILT_BASE_INPUTS_H
#define MLFILT_BASE_INPUTS_H

#include <stdbool.h>
#include <stdint.h>

/* All zeros stands for anything but a regular file: a terminal may be both read and written.  */
struct file_id {
    uint64_t device, inode;
};

struct file_id file_id_of_fd(int fd);
/* PATH may be NULL or missing.  */
struct file_id file_id_of_path(const char *path);

void inputs_note_fd(int fd);
/* PATH may be NULL or missing.  */
void inputs_note(const char *path);
bool inputs_include(struct file_id file);
/* While paused nothing is noted: for a look at an earlier output, to see if it may be replaced.  */
void inputs_pause(bool paused);

#endif

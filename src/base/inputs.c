#include "base/inputs.h"

#include "base/intern.h"

#include <sys/stat.h>

static struct intern inputs;
static bool is_paused;

static struct file_id id_of(const struct stat *status)
{
    return S_ISREG(status->st_mode) ? (struct file_id){status->st_dev, status->st_ino}
                                    : (struct file_id){0};
}

struct file_id file_id_of_fd(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 ? id_of(&status) : (struct file_id){0};
}

struct file_id file_id_of_path(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 ? id_of(&status) : (struct file_id){0};
}

static struct span key_of(const struct file_id *file)
{
    return (struct span){(const char *)file, sizeof *file};
}

static void note(struct file_id file)
{
    if (!is_paused && (file.device || file.inode))
        intern_add(&inputs, 0, key_of(&file));
}

void inputs_note_fd(int fd)
{
    note(file_id_of_fd(fd));
}

void inputs_note(const char *path)
{
    note(file_id_of_path(path));
}

bool inputs_include(struct file_id file)
{
    return intern_find(&inputs, 0, key_of(&file)) != NO_ID;
}

void inputs_pause(bool paused)
{
    is_paused = paused;
}

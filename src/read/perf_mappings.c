#include "read/perf_mappings.h"

#include "builds/image_name.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

struct mapped_file {
    uint64_t major, minor, inode, generation;
};

/* perf prints 0 without "0x".  */
static bool take_hex(struct span *text, const char *before, uint64_t *value)
{
    if (!span_take(text, before))
        return false;
    span_take(text, "0x");
    return span_to_number(span_take_while(text, is_hex), 16, value);
}

/* " MAJOR:MINOR INODE GENERATION" */
static bool read_file(struct span text, struct mapped_file *file)
{
    return take_hex(&text, " ", &file->major) && take_hex(&text, ":", &file->minor) &&
           span_to_number(span_take_word(&text), 10, &file->inode) &&
           span_to_number(span_take_word(&text), 10, &file->generation);
}

/* A linker's new file often gets the inode of the old one, with another generation.  On another
   device, such as an overlay, the numbers tell nothing.  */
static bool was_replaced(const char *path, const struct mapped_file *file)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        major(status.st_dev) != file->major || minor(status.st_dev) != file->minor)
        return false;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    long generation = 0;
    bool has_generation = fd >= 0 && ioctl(fd, FS_IOC_GETVERSION, &generation) == 0;
    if (fd >= 0)
        close(fd);
    return status.st_ino != file->inode ||
           (has_generation && file->generation && (uint32_t)generation != file->generation);
}

/* "PERF_RECORD_MMAP2 PID/TID: [ADDRESS(SIZE) @ OFFSET FILE]: r-xp PATH", where FILE may be
   "<BUILD ID>"; or the like without FILE, with "x" for the permissions.  */
void perf_mapping_read(struct map_set *maps, struct span line, struct writing_time written)
{
    struct image_mapping mapping;
    line = span_without_newline(line);
    span_take_field(&line, '[');
    struct span numbers = span_take_field(&line, ']');
    if (!take_hex(&numbers, "", &mapping.address) || !take_hex(&numbers, "(", &mapping.size) ||
        !take_hex(&numbers, ") @ ", &mapping.offset) || !span_take(&line, ": ") ||
        !span_find(span_take_field(&line, ' '), 'x') || !span_starts(line, "/") ||
        image_is_kernel_or_anonymous(line))
        return;
    struct span id = span_take(&numbers, " <") ? span_take_while(&numbers, is_hex) : NO_TEXT;
    struct known_image *image = map_set_bind(maps, line, id, NULL);
    *ARRAY_PUSH(image->mappings) = mapping;
    if (id.len || image->is_misread)
        return;

    /* The ids in a recording's header are of the files as they were when it ended.  */
    struct mapped_file file;
    int64_t modified = modified_at(image->path.ptr);
    bool is_later = modified != INT64_MAX && modified > written.end;
    bool is_unproven = !*image->id.digits || (modified > written.start && modified <= written.end);
    if (is_unproven &&
        (is_later || (read_file(numbers, &file) && was_replaced(image->path.ptr, &file)))) {
        image->is_misread = true;
        maps->revision++;
    }
}

struct writing_time writing_time_of(int fd)
{
    struct statx status = {0};
    statx(fd, "", AT_EMPTY_PATH, STATX_BTIME | STATX_MTIME, &status);
    struct statx_timestamp end = status.stx_mtime;
    struct statx_timestamp start = status.stx_mask & STATX_BTIME ? status.stx_btime : end;
    return (struct writing_time){start.tv_sec * 1000000000 + start.tv_nsec,
                                 end.tv_sec * 1000000000 + end.tv_nsec};
}

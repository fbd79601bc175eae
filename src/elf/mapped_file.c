#include "elf/mapped_file.h"

#include "base/limits.h"

#include <libiberty.h>
#include <unistd.h>

enum { HEAD_SIZE = KIB, PAGE_MASK = 4 * KIB - 1 };

static bool is_same_content(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static void read_head(struct mapped_elf *file)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->binary.elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD || segment.p_offset || segment.p_flags & PF_W)
            continue;
        size_t size = segment.p_filesz < HEAD_SIZE ? segment.p_filesz : HEAD_SIZE;
        if (pread(file->binary.fd, buf_reserve(&file->head, size), size, 0) == (ssize_t)size)
            file->head.len = size;
        file->head_address = segment.p_vaddr;
        return;
    }
}

struct mapped_elf *mapped_files_add(mapped_files *files, const char *path, int fd)
{
    struct stat status = {0};
    if (fd >= 0)
        fstat(fd, &status);
    ARRAY_EACH (known, *files)
        if (is_same_content(&(*known)->status, &status) && strcmp((*known)->path, path) == 0) {
            if (fd >= 0)
                close(fd);
            return *known;
        }
    struct mapped_elf *file = *ARRAY_PUSH(*files) = xmalloc(sizeof *file);
    *file = (struct mapped_elf){
        .number = (uint32_t)files->count, .path = xstrdup(path), .status = status};
    if (binary_adopt(&file->binary, file->path, fd))
        read_head(file);
    return file;
}

void mapped_files_free(mapped_files *files)
{
    ARRAY_EACH (item, *files) {
        struct mapped_elf *file = *item;
        dwarf_end(file->dwarf);
        binary_close(&file->binary);
        buf_free(&file->head);
        free(file->path);
        free(file);
    }
    ARRAY_FREE(*files);
}

bool mapped_file_address(const struct mapped_elf *file, uint64_t offset, uint64_t *address)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->binary.elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
            offset >= (segment.p_offset & ~(uint64_t)PAGE_MASK) &&
            offset < segment.p_offset + segment.p_filesz) {
            *address = segment.p_vaddr + offset - segment.p_offset;
            return true;
        }
    return false;
}

bool mapped_file_has_changed(const struct mapped_elf *file)
{
    struct stat now;
    return file->binary.fd >= 0 &&
           (fstat(file->binary.fd, &now) != 0 || !is_same_content(&file->status, &now));
}

Dwarf *mapped_file_dwarf(struct mapped_elf *file)
{
    if (!file->has_sought_dwarf && file->binary.elf && !mapped_file_has_changed(file))
        file->dwarf = dwarf_begin_elf(file->binary.elf, DWARF_C_READ, NULL);
    file->has_sought_dwarf = true;
    return file->dwarf;
}

void mapped_file_read_symbols(struct mapped_elf *file)
{
    if (!file->has_read_symbols && file->binary.elf && !mapped_file_has_changed(file))
        binary_read_symbols(&file->binary);
    file->has_read_symbols = true;
}

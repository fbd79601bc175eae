#include "elf/build.h"

#include "base/child.h"
#include "base/inputs.h"

#include <elf.h>
#include <fcntl.h>
#include <libiberty.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct build_id build_id_of(struct span text)
{
    struct build_id id = {0};
    for (size_t i = 0; i < text.len && i + 1 < sizeof id.digits; i++)
        id.digits[i] = (char)(is_upper(text.ptr[i]) ? text.ptr[i] - 'A' + 'a' : text.ptr[i]);
    return id;
}

struct span build_id_key(const struct build_id *id)
{
    struct span key = span_of(id->digits);
    while (span_last(key) == '0')
        key.len--;
    return key;
}

bool build_ids_agree(const struct build_id *a, const struct build_id *b)
{
    return *a->digits && *b->digits && span_equal(build_id_key(a), build_id_key(b));
}

bool build_ids_differ(const struct build_id *a, const struct build_id *b)
{
    return *a->digits && *b->digits && !build_ids_agree(a, b);
}

struct elf_peek {
    int fd;
    bool is_wide, is_big_endian;
};

/* Bytes past the end of the file are zeros.  */
static void read_at(const struct elf_peek *file, uint64_t offset, void *bytes, size_t size)
{
    ssize_t count = pread(file->fd, bytes, size, (off_t)offset);
    size_t filled = count > 0 ? (size_t)count : 0;
    memset((char *)bytes + filled, 0, size - filled);
}

static uint64_t number(const struct elf_peek *file, const unsigned char *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << CHAR_BIT | bytes[file->is_big_endian ? i : size - 1 - i];
    return value;
}

#define MEMBER(file, bytes, type, name)                                                            \
    number(file, (bytes) + offsetof(type, name), sizeof((type){0}.name))
#define FIELD(file, bytes, type, name)                                                             \
    ((file)->is_wide ? MEMBER(file, bytes, Elf64_##type, name)                                     \
                     : MEMBER(file, bytes, Elf32_##type, name))

/* Some linker scripts put all notes in one section.  */
static void read_notes(const struct elf_peek *file, uint64_t start, uint64_t size,
                       struct build_id *id)
{
    enum { MOST_NOTES = 16, NAME_AT = sizeof(Elf32_Nhdr), ID_AT = NAME_AT + sizeof ELF_NOTE_GNU };
    unsigned char note[ID_AT + sizeof id->digits / 2];
    for (uint64_t at = 0, count = 0; at + ID_AT < size && count < MOST_NOTES; count++) {
        read_at(file, start + at, note, sizeof note);
        uint64_t length = MEMBER(file, note, Elf32_Nhdr, n_descsz);
        if (MEMBER(file, note, Elf32_Nhdr, n_type) == NT_GNU_BUILD_ID &&
            memcmp(note + NAME_AT, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
            for (size_t i = 0; i < 2 * length && i + 1 < sizeof id->digits; i++)
                id->digits[i] = "0123456789abcdef"[note[ID_AT + i / 2] >> (i % 2 ? 0 : 4) & 15];
            return;
        }
        at +=
            NAME_AT + (MEMBER(file, note, Elf32_Nhdr, n_namesz) + 3) / 4 * 4 + (length + 3) / 4 * 4;
    }
}

static void read_sections(const struct elf_peek *file, const unsigned char *header,
                          struct build *build)
{
    unsigned char section[sizeof(Elf64_Shdr)];
    uint64_t table = FIELD(file, header, Ehdr, e_shoff);
    uint64_t step = FIELD(file, header, Ehdr, e_shentsize);
    read_at(file, table + step * FIELD(file, header, Ehdr, e_shstrndx), section, sizeof section);
    uint64_t names = FIELD(file, section, Shdr, sh_offset);
    for (uint64_t i = 1; i < FIELD(file, header, Ehdr, e_shnum); i++) {
        read_at(file, table + step * i, section, sizeof section);
        uint64_t type = FIELD(file, section, Shdr, sh_type);
        uint64_t start = FIELD(file, section, Shdr, sh_offset);
        build->has_symbols |= type == SHT_SYMTAB;
        if (type == SHT_NOTE && !*build->id.digits)
            read_notes(file, start, FIELD(file, section, Shdr, sh_size), &build->id);
        if (type != SHT_PROGBITS || (FIELD(file, section, Shdr, sh_flags) & SHF_ALLOC))
            continue;
        char name[sizeof ".gnu_debuglink" + 1] = {0};
        read_at(file, names + FIELD(file, section, Shdr, sh_name), name, sizeof name - 1);
        build->carries_map |= strcmp(name, EMBEDDED_MAP_SECTION) == 0;
        if (strcmp(name, ".gnu_debuglink") == 0)
            read_at(file, start, build->debug_link, sizeof build->debug_link - 1);
    }
}

struct build build_at(const char *path)
{
    struct build build = {0};
    struct elf_peek file = {.fd = file_id_of_path(path).inode ? open(path, O_RDONLY | O_CLOEXEC)
                                                              : -1};
    if (file.fd < 0)
        return build;
    unsigned char header[sizeof(Elf64_Ehdr)];
    read_at(&file, 0, header, sizeof header);
    if ((build.is_binary = memcmp(header, ELFMAG, SELFMAG) == 0)) {
        inputs_note_fd(file.fd);
        file.is_wide = header[EI_CLASS] == ELFCLASS64;
        file.is_big_endian = header[EI_DATA] == ELFDATA2MSB;
        read_sections(&file, header, &build);
    }
    close(file.fd);
    return build;
}

char *debug_path_of_build(const char *debug_dir, const char *id)
{
    return format_text("%s/.build-id/%.2s/%s.debug", debug_dir, id, id + 2);
}

void note_debug_files(const char *path)
{
    struct build build = build_at(path);
    if (*build.id.digits)
        child_will_read(debug_path_of_build(USUAL_DEBUG_DIR, build.id.digits));
    char *const paths[] = {xstrdup(path), lrealpath(path)};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        char *folder = paths[i];
        folder[strlen(folder) - span_basename(span_of(folder)).len] = '\0';
        child_will_read(concat(folder, build.debug_link, NULL));
        child_will_read(concat(folder, ".debug/", build.debug_link, NULL));
        child_will_read(concat(USUAL_DEBUG_DIR, folder, build.debug_link, NULL));
        free(folder);
    }
}

int64_t modified_at(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0
               ? (int64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec
               : INT64_MAX;
}

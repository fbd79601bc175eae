#include "elf/mapped_file.h"

#include "base/limits.h"
#include "copy/original.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <libiberty.h>
#include <unistd.h>

#define DEBUG_DIR "/usr/lib/debug"

enum { HEAD_SIZE = KIB, PAGE_MASK = 4 * KIB - 1 };

static bool is_same_content(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static void read_build_id(Elf *elf, struct buf *out)
{
    const void *bytes;
    ssize_t length = dwelf_elf_gnu_build_id(elf, &bytes);
    for (ssize_t i = 0; i < length; i++)
        buf_printf(out, "%02x", ((const unsigned char *)bytes)[i]);
}

static void read_head(struct mapped_elf *file)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD || segment.p_offset || segment.p_flags & PF_W)
            continue;
        size_t size = segment.p_filesz < HEAD_SIZE ? segment.p_filesz : HEAD_SIZE;
        if (pread(file->fd, buf_reserve(&file->head, size), size, 0) == (ssize_t)size)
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
        .number = (uint32_t)files->count, .path = xstrdup(path), .fd = fd, .status = status};
    elf_version(EV_CURRENT);
    /* Not mapped, since a file that is cut short would then kill us.  */
    if (fd >= 0 && (file->elf = elf_begin(fd, ELF_C_READ, NULL))) {
        read_build_id(file->elf, &file->build_id);
        read_head(file);
    }
    return file;
}

void mapped_files_free(mapped_files *files)
{
    ARRAY_EACH (item, *files) {
        struct mapped_elf *file = *item;
        dwarf_end(file->dwarf);
        elf_end(file->elf);
        elf_end(file->debug_elf);
        if (file->fd >= 0)
            close(file->fd);
        buf_free(&file->build_id);
        buf_free(&file->head);
        ARRAY_FREE(file->symbols);
        free(file->path);
        free(file);
    }
    ARRAY_FREE(*files);
}

bool mapped_file_address(const struct mapped_elf *file, uint64_t offset, uint64_t *address)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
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
    return file->fd >= 0 && (fstat(file->fd, &now) != 0 || !is_same_content(&file->status, &now));
}

Dwarf *mapped_file_dwarf(struct mapped_elf *file)
{
    if (!file->has_sought_dwarf && file->elf && !mapped_file_has_changed(file))
        file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    file->has_sought_dwarf = true;
    return file->dwarf;
}

static bool is_code_section(Elf *elf, size_t index)
{
    GElf_Shdr header;
    return gelf_getshdr(elf_getscn(elf, index), &header) && header.sh_flags & SHF_EXECINSTR;
}

static void add_symbol(struct mapped_elf *file, Elf *elf, const GElf_Sym *symbol, const char *name)
{
    int type = GELF_ST_TYPE(symbol->st_info), binding = GELF_ST_BIND(symbol->st_info);
    if (!name || !*name || symbol->st_shndx == SHN_UNDEF || symbol->st_shndx >= SHN_LORESERVE ||
        type == STT_SECTION || type == STT_TLS)
        return;
    bool is_code = is_code_section(elf, symbol->st_shndx);
    *ARRAY_PUSH(file->symbols) = (struct binary_symbol){
        .name = span_head(span_of(name), strcspn(name + 1, "@") + 1), /* without a version */
        .address = symbol->st_value,
        .size = symbol->st_size,
        .binding = binding == STB_LOCAL  ? BINDING_LOCAL
                   : binding == STB_WEAK ? BINDING_WEAK
                                         : BINDING_GLOBAL,
        .is_code = is_code,
        .is_function = is_code && (type == STT_FUNC || type == STT_GNU_IFUNC),
    };
}

static bool add_table(struct mapped_elf *file, Elf *elf, Elf64_Word type)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    struct elf_symbols original;
    if (type == SHT_SYMTAB && original_symbols(elf, &original)) {
        for (int i = 0; gelf_getsym(original.symbols, i, &symbol); i++)
            add_symbol(file, elf, &symbol, elf_symbols_name(&original, symbol.st_name));
        return file->symbols.count > 0;
    }
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != type)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(data, i, &symbol); i++)
            add_symbol(file, elf, &symbol, elf_strptr(elf, header.sh_link, symbol.st_name));
    }
    return file->symbols.count > 0;
}

/* Takes PATH, and empties it for the next try.  */
static bool try_debug_file(struct mapped_elf *file, struct buf *path)
{
    int fd = open(buf_string(path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    path->len = 0;
    if (fd < 0)
        return false;
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    struct buf id = {0};
    read_build_id(elf, &id);
    if (span_equal(buf_span(&id), buf_span(&file->build_id)) && add_table(file, elf, SHT_SYMTAB)) {
        elf_cntl(elf, ELF_C_FDDONE);
        file->debug_elf = elf;
    } else {
        elf_end(elf);
    }
    buf_free(&id);
    close(fd);
    return file->debug_elf != NULL;
}

static bool add_debug_symbols(struct mapped_elf *file)
{
    static const char *const places[][2] = {{"", ""}, {"", ".debug/"}, {DEBUG_DIR, ""}};
    if (file->build_id.len < 4)
        return false;
    struct buf path = {0};
    const char *id = buf_string(&file->build_id);
    buf_printf(&path, DEBUG_DIR "/.build-id/%.2s/%s.debug", id, id + 2);
    bool found = try_debug_file(file, &path);

    GElf_Word checksum;
    const char *link = dwelf_elf_gnu_debuglink(file->elf, &checksum);
    struct span folder = span_between(file->path, lbasename(file->path));
    for (size_t i = 0; link && !found && i < COUNT_OF(places); i++) {
        buf_printf(&path, "%s%.*s%s%s", places[i][0], SPAN_ARG(folder), places[i][1], link);
        found = try_debug_file(file, &path);
    }
    buf_free(&path);
    return found;
}

void mapped_file_read_symbols(struct mapped_elf *file)
{
    if (!file->has_read_symbols && file->elf && !mapped_file_has_changed(file) &&
        !add_table(file, file->elf, SHT_SYMTAB) && !add_debug_symbols(file)) {
        file->is_stripped = true;
        add_table(file, file->elf, SHT_DYNSYM);
    }
    file->has_read_symbols = true;
}

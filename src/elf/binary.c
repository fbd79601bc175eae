#include "elf/binary.h"

#include "base/diag.h"
#include "elf/debug_file.h"
#include "elf/symbols.h"

#include <bfd.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <libiberty.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_damaged(const struct binary *binary, const char *path, const char *detail)
{
    return !binary->is_adopted &&
           diag_fail(path, 0, "a truncated or damaged ELF file (%s); copy or build it again",
                     detail);
}

static const char *foreign_kind(struct span head, struct span tail)
{
    if (span_starts(tail, "Caml1999X"))
        return "an OCaml bytecode executable, whose functions have no symbols; build it with "
               "ocamlopt (in dune, the .exe target)";
    if (span_starts(head, "\177ELF"))
        return NULL;
    if (!head.len)
        return "an empty file, not a program";
    if (span_starts(head, "#!mlfilt-map"))
        return "a map, not a program; give it to mlfilt with -m";
    if (span_starts(head, "#!"))
        return "a script, not an ELF program; give the program that it runs";
    if (span_starts(head, "PERFILE"))
        return "a recording by perf, not a program; give the program that was recorded";
    if (span_starts(head, "!<arch>"))
        return "an archive, not a program; give the program that it is linked into";
    if (span_starts(head, "MZ"))
        return "a Windows program; only ELF programs can be read";
    if (span_starts(head, "\xcf\xfa\xed\xfe") || span_starts(head, "\xca\xfe\xba\xbe"))
        return "a Mach-O program; only ELF programs can be read";
    return "not an ELF program or shared library";
}

static struct span read_at(int fd, char *bytes, size_t count, off_t offset)
{
    ssize_t length = pread(fd, bytes, count, offset);
    return (struct span){bytes, length < 0 ? 0 : (size_t)length};
}

/* libbfd would say only that it does not recognise the format.  */
static bool check_kind(const char *path, int fd)
{
    struct stat status;
    char head[16], tail[12];
    const char *cause = "not a regular file; give the program's own path";
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        cause = foreign_kind(read_at(fd, head, sizeof head, 0),
                             read_at(fd, tail, sizeof tail, status.st_size - (off_t)sizeof tail));
    return !cause || diag_fail(path, 0, "%s", cause);
}

/* Each failure is reported here, in the user's terms.  */
static void ignore_message(const char *format, va_list arguments)
{
    (void)format;
    (void)arguments;
}

static bool check_format(struct binary *binary)
{
    const char *path = binary->path;
    bfd *file = bfd_openr(path, NULL);
    if (!file)
        return diag_fail(path, 0, "%s", bfd_errmsg(bfd_get_error()));
    bool is_sound = bfd_check_format(file, bfd_object);
    binary->is_object = !(file->flags & (EXEC_P | DYNAMIC));
    if (!is_sound && bfd_check_format(file, bfd_core))
        diag_note_at(path, 0, "a core dump, not a program");
    else if (!is_sound)
        fail_damaged(binary, path, "its headers cannot be read");
    bfd_close(file);
    return is_sound;
}

static bool begin_elf(const struct binary *binary, const char *path, int fd, Elf **elf)
{
    GElf_Ehdr header;
    *elf = elf_begin(fd, binary->is_adopted ? ELF_C_READ : ELF_C_READ_MMAP, NULL);
    return gelf_getehdr(*elf, &header) || fail_damaged(binary, path, "its headers cannot be read");
}

static int compare_sections(const void *left, const void *right)
{
    const struct binary_section *a = left, *b = right;
    return a->address != b->address ? COMPARE(a->address, b->address)
                                    : COMPARE(elf_ndxscn(a->section), elf_ndxscn(b->section));
}

static bool list_sections(struct binary *binary)
{
    uint64_t file_size = (uint64_t)lseek(binary->fd, 0, SEEK_END);
    const Elf_Scn *offset_table = section_named(binary->elf, ".got");
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         gelf_getshdr(section = elf_nextscn(binary->elf, section), &header);) {
        uint64_t offset = header.sh_offset, size = header.sh_size;
        if (header.sh_type == SHT_NOBITS || !(header.sh_flags & SHF_ALLOC) || !size)
            continue;
        if (offset > file_size || size > file_size - offset || size > UINT64_MAX - header.sh_addr)
            return fail_damaged(binary, binary->path, "a section lies past its end");
        *ARRAY_PUSH(binary->sections) = (struct binary_section){
            .address = header.sh_addr,
            .offset = offset,
            .size = size,
            .is_code = (header.sh_flags & SHF_EXECINSTR) != 0,
            .is_offset_table = section == offset_table,
            .section = section,
        };
    }
    ARRAY_SORT(binary->sections, compare_sections);
    return true;
}

static void start(struct binary *binary, const char *path, int fd)
{
    *binary = (struct binary){path, USUAL_DEBUG_DIR, .fd = fd, .debug_fd = -1};
    bfd_init();
    bfd_set_error_handler(ignore_message);
    elf_version(EV_CURRENT);
}

static bool read_headers(struct binary *binary)
{
    GElf_Ehdr header;
    if (!begin_elf(binary, binary->path, binary->fd, &binary->elf))
        return false;
    gelf_getehdr(binary->elf, &header);
    binary->is_64_bit = header.e_ident[EI_CLASS] == ELFCLASS64;
    binary->is_big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
    binary->machine = header.e_machine;
    sections_add_build_id(binary->elf, &binary->build_id);
    return list_sections(binary);
}

bool binary_open(struct binary *binary, const char *path)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC), error = errno;
    start(binary, path, fd);
    return fd < 0 ? diag_fail(path, 0, "%s", strerror(error))
                  : check_kind(path, fd) && check_format(binary) && read_headers(binary);
}

bool binary_adopt(struct binary *binary, const char *path, int fd)
{
    start(binary, path, fd);
    binary->is_adopted = true;
    return fd >= 0 && read_headers(binary);
}

static bool has_line_table(Elf *elf)
{
    return section_named(elf, ".debug_line") || section_named(elf, ".zdebug_line");
}

bool binary_find_debug_file(struct binary *binary)
{
    if (has_line_table(binary->elf)) {
        binary->lines_elf = binary->elf;
    } else if (!binary->debug_path && (binary->debug_path = debug_file_find(binary))) {
        binary->debug_fd = open(binary->debug_path, O_RDONLY | O_CLOEXEC);
        if (!begin_elf(binary, binary->debug_path, binary->debug_fd, &binary->debug_elf))
            return false;
        binary->lines_elf = has_line_table(binary->debug_elf) ? binary->debug_elf : NULL;
    }
    return true;
}

static bool add_symbols(struct binary *binary, Elf *elf, const char *path, bool dynamic)
{
    return symbols_read(binary, elf, dynamic) ||
           fail_damaged(binary, path, "its symbols cannot be read");
}

bool binary_read_symbols(struct binary *binary)
{
    if (!binary_find_debug_file(binary) || !add_symbols(binary, binary->elf, binary->path, false))
        return false;
    if (!binary->symbols.count && binary->debug_elf &&
        !add_symbols(binary, binary->debug_elf, binary->debug_path, false))
        return false;
    binary->is_stripped = binary->symbols.count == 0;
    if (binary->is_stripped && !add_symbols(binary, binary->elf, binary->path, true))
        return false;
    if (binary->is_stripped && debug_file_unpack_mini(binary->elf, &binary->mini_bytes)) {
        binary->mini_elf = elf_memory(binary->mini_bytes.ptr, binary->mini_bytes.len);
        symbols_read(binary, binary->mini_elf, false);
    }
    symbols_sort(binary);
    return true;
}

static void detach(Elf *elf, int *fd)
{
    /* libelf reads these when they are first asked for.  */
    gelf_getphdr(elf, 0, &(GElf_Phdr){0});
    elf_cntl(elf, ELF_C_FDDONE);
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

void binary_detach(struct binary *binary)
{
    detach(binary->elf, &binary->fd);
    detach(binary->debug_elf, &binary->debug_fd);
}

void binary_close(struct binary *binary)
{
    binary_detach(binary);
    ARRAY_EACH (section, binary->sections)
        free(section->copy);
    ARRAY_FREE(binary->sections);
    ARRAY_FREE(binary->symbols);
    ARRAY_FREE(binary->source_files);
    buf_free(&binary->build_id);
    free(binary->debug_path);
    elf_end(binary->debug_elf);
    elf_end(binary->elf);
    elf_end(binary->mini_elf);
    buf_free(&binary->mini_bytes);
    arena_free(&binary->made_names);
}

const struct binary_symbol *binary_find_symbol(const struct binary *binary, const char *name)
{
    struct span wanted = span_of(name);
    ARRAY_EACH (symbol, binary->symbols)
        if (span_equal(symbol->name, wanted))
            return symbol;
    return NULL;
}

static bool holds(const struct binary_section *section, uint64_t address)
{
    return section && address - section->address < section->size;
}

struct binary_section *binary_section_at(struct binary *binary, uint64_t address)
{
    if (!holds(binary->last_section, address))
        binary->last_section = ARRAY_FIND_START(binary->sections, address, address);
    return holds(binary->last_section, address) ? binary->last_section : NULL;
}

struct span binary_bytes_at(struct binary *binary, uint64_t address)
{
    struct binary_section *section = binary_section_at(binary, address);
    if (section && !section->bytes) {
        struct span bytes = section_bytes(section->section);
        section->bytes = bytes.len == section->size ? bytes.ptr : NULL;
    }
    return section && section->bytes
               ? span_from((struct span){section->bytes, section->size}, address - section->address)
               : NO_TEXT;
}

static uint64_t stored_pointer(struct binary *binary, uint64_t address)
{
    struct span bytes = binary_bytes_at(binary, address);
    size_t size = binary_pointer_size(binary);
    uint64_t value = 0;
    if (bytes.len >= size)
        memcpy(&value, bytes.ptr, size);
    return binary->is_big_endian ? be64toh(value) >> CHAR_BIT * (sizeof value - size)
                                 : le64toh(value);
}

static void set_pointer(struct binary *binary, uint64_t address, uint64_t value)
{
    if (binary_bytes_at(binary, address).len < sizeof value || stored_pointer(binary, address))
        return;
    struct binary_section *section = binary_section_at(binary, address);
    if (!section->copy)
        section->bytes = section->copy = xmemdup(section->bytes, section->size, section->size);
    value = binary->is_big_endian ? htobe64(value) : htole64(value);
    memcpy(section->copy + (address - section->address), &value, sizeof value);
}

uint64_t binary_pointer_at(struct binary *binary, uint64_t address)
{
    uint64_t pointer = stored_pointer(binary, address);
    if (pointer || binary->is_relocated || !binary->is_64_bit)
        return pointer;
    binary->is_relocated = true;
    symbols_relocate(binary, set_pointer);
    return stored_pointer(binary, address);
}

const struct binary_symbol *binary_find_data(struct binary *binary, const char *name)
{
    const struct binary_symbol *symbol = binary_find_symbol(binary, name);
    return symbol && symbol->size <= binary_bytes_at(binary, symbol->address).len ? symbol : NULL;
}

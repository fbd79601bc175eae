#include "elf/binary.h"

#include "base/diag.h"
#include "elf/symbols.h"

#include <bfd.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <libiberty.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_damaged(const char *path, const char *detail)
{
    return diag_fail(path, 0, "a truncated or damaged ELF file (%s); copy or build it again",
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
static bool check_kind(const char *path)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return diag_fail(path, 0, "%s", strerror(errno));
    struct stat status;
    char head[16], tail[12];
    const char *cause = "not a regular file; give the program's own path";
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        cause = foreign_kind(read_at(fd, head, sizeof head, 0),
                             read_at(fd, tail, sizeof tail, status.st_size - (off_t)sizeof tail));
    close(fd);
    return !cause || diag_fail(path, 0, "%s", cause);
}

/* Each failure is reported here, in the user's terms.  */
static void ignore_message(const char *format, va_list arguments)
{
    (void)format;
    (void)arguments;
}

/* libbfd does not give a symbol's size, nor the relocations of another machine.  */
static bool map_elf(const char *path, Elf **elf)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return diag_fail(path, 0, "%s", strerror(errno));
    *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    bool is_read = *elf && elf_cntl(*elf, ELF_C_FDREAD) == 0;
    close(fd);
    return is_read || fail_damaged(path, "its headers cannot be read");
}

static bool open_elf(const char *path, bfd **file, Elf **elf)
{
    if (!(*file = bfd_openr(path, NULL)))
        return diag_fail(path, 0, "%s", bfd_errmsg(bfd_get_error()));
    if (bfd_check_format(*file, bfd_object) && bfd_get_flavour(*file) == bfd_target_elf_flavour)
        return map_elf(path, elf);
    if (bfd_check_format(*file, bfd_core))
        return diag_fail(path, 0, "a core dump, not a program");
    return fail_damaged(path, "its headers cannot be read");
}

static int compare_sections(const void *left, const void *right)
{
    const struct binary_section *a = left, *b = right;
    return a->address != b->address ? COMPARE(a->address, b->address)
                                    : COMPARE(a->section->index, b->section->index);
}

static bool list_sections(struct binary *binary)
{
    size_t file_size = 0;
    const char *file = elf_rawfile(binary->elf, &file_size);
    for (asection *section = binary->file->sections; section; section = section->next) {
        uint64_t offset = (uint64_t)section->filepos, size = section->size;
        if (!(section->flags & SEC_HAS_CONTENTS) || !(section->flags & SEC_ALLOC) || !size)
            continue;
        if (offset > file_size || size > file_size - offset || size > UINT64_MAX - section->vma)
            return fail_damaged(binary->path, "a section lies past its end");
        *ARRAY_PUSH(binary->sections) = (struct binary_section){
            .address = section->vma,
            .offset = offset,
            .size = size,
            .is_code = (section->flags & SEC_CODE) != 0,
            .is_offset_table = strcmp(section->name, ".got") == 0,
            .section = section,
            .bytes = file + offset,
        };
    }
    ARRAY_SORT(binary->sections, compare_sections);
    return true;
}

bool binary_open(struct binary *binary, const char *path)
{
    *binary = (struct binary){.path = path};
    bfd_init();
    elf_version(EV_CURRENT);
    bfd_set_error_handler(ignore_message);
    if (!check_kind(path) || !open_elf(path, &binary->file, &binary->elf))
        return false;
    const bfd *file = binary->file;
    if (!(file->flags & (EXEC_P | DYNAMIC)))
        return diag_fail(path, 0, "an object file; give the program that it is linked into");
    binary->is_64_bit = bfd_get_arch_size(binary->file) == 64;
    binary->is_big_endian = bfd_big_endian(file);
    GElf_Ehdr header;
    binary->machine = gelf_getehdr(binary->elf, &header) ? header.e_machine : EM_NONE;
    for (size_t i = 0; file->build_id && i < file->build_id->size; i++)
        buf_printf(&binary->build_id, "%02x", file->build_id->data[i]);
    return list_sections(binary);
}

static bool add_symbols(struct binary *binary, Elf *elf, const char *path, bool dynamic)
{
    return symbols_read(binary, elf, dynamic) || fail_damaged(path, "its symbols cannot be read");
}

static bool has_line_table(bfd *file)
{
    return bfd_get_section_by_name(file, ".debug_line") ||
           bfd_get_section_by_name(file, ".zdebug_line");
}

/* libbfd looks beside the path that it was given, and the link is from the file itself.  */
static char *follow_debuglink(const struct binary *binary, const char *debug_dir)
{
    char *path = bfd_follow_gnu_debuglink(binary->file, debug_dir);
    if (path || !bfd_get_section_by_name(binary->file, ".gnu_debuglink"))
        return path;
    char *real_path = lrealpath(binary->path);
    bfd *real = bfd_openr(real_path, NULL);
    if (real && bfd_check_format(real, bfd_object))
        path = bfd_follow_gnu_debuglink(real, debug_dir);
    if (real)
        bfd_close(real);
    free(real_path);
    return path;
}

/* libbfd checks the debug file's build id or checksum, so it is of this build.  */
static bool open_debug_file(struct binary *binary, const char *debug_dir)
{
    if (has_line_table(binary->file)) {
        binary->debug_path = xstrdup(binary->path);
        return true;
    }
    char *path = bfd_follow_build_id_debuglink(binary->file, debug_dir);
    if (!path && !(path = follow_debuglink(binary, debug_dir)))
        return true;
    bool opened = open_elf(path, &binary->debug_file, &binary->debug_elf);
    if (opened && has_line_table(binary->debug_file))
        binary->debug_path = path;
    else
        free(path);
    return opened;
}

static bool has_code_symbol(const struct binary *binary)
{
    ARRAY_EACH (symbol, binary->symbols)
        if (symbol->is_code)
            return true;
    return false;
}

bool binary_read_unsorted_symbols(struct binary *binary, const char *debug_dir)
{
    binary->debug_dir = debug_dir;
    if (!open_debug_file(binary, debug_dir) ||
        !add_symbols(binary, binary->elf, binary->path, false))
        return false;
    if (!binary->symbols.count && binary->debug_file &&
        !add_symbols(binary, binary->debug_elf, bfd_get_filename(binary->debug_file), false))
        return false;
    binary->is_stripped = binary->symbols.count == 0;
    if (binary->is_stripped && !add_symbols(binary, binary->elf, binary->path, true))
        return false;
    return has_code_symbol(binary) || binary_fail_stripped(binary);
}

bool binary_read_symbols(struct binary *binary, const char *debug_dir)
{
    if (!binary_read_unsorted_symbols(binary, debug_dir))
        return false;
    symbols_sort(binary);
    return true;
}

bool binary_fail_stripped(const struct binary *binary)
{
    return diag_fail(binary->path, 0,
                     "no symbols: it has been stripped; give the unstripped program, or name the "
                     "folder of its debug file with mlmap --debug-dir");
}

void binary_close(struct binary *binary)
{
    ARRAY_EACH (section, binary->sections)
        free(section->copy);
    ARRAY_FREE(binary->sections);
    ARRAY_FREE(binary->symbols);
    ARRAY_FREE(binary->source_files);
    buf_free(&binary->build_id);
    free(binary->debug_path);
    elf_end(binary->debug_elf);
    elf_end(binary->elf);
    if (binary->debug_file)
        bfd_close(binary->debug_file);
    if (binary->file)
        bfd_close(binary->file);
}

const struct binary_symbol *binary_find_symbol(const struct binary *binary, const char *name)
{
    struct span wanted = span_of(name);
    ARRAY_EACH (symbol, binary->symbols)
        if (span_equal(symbol->name, wanted))
            return symbol;
    return NULL;
}

static bool starts_by(const void *section, const void *address)
{
    return ((const struct binary_section *)section)->address <= *(const uint64_t *)address;
}

static bool holds(const struct binary_section *section, uint64_t address)
{
    return section && address - section->address < section->size;
}

struct binary_section *binary_section_at(struct binary *binary, uint64_t address)
{
    if (!holds(binary->last_section, address)) {
        size_t started = ARRAY_COUNT_BEFORE(binary->sections, &address, starts_by);
        binary->last_section = started ? &binary->sections.items[started - 1] : NULL;
    }
    return holds(binary->last_section, address) ? binary->last_section : NULL;
}

struct span binary_bytes_at(struct binary *binary, uint64_t address)
{
    const struct binary_section *section = binary_section_at(binary, address);
    return section
               ? span_from((struct span){section->bytes, section->size}, address - section->address)
               : NO_TEXT;
}

struct binary_section *binary_section_named(struct binary *binary, const char *name)
{
    ARRAY_EACH (section, binary->sections)
        if (strcmp(section->section->name, name) == 0)
            return section;
    return NULL;
}

uint64_t binary_pointer_at(struct binary *binary, uint64_t address)
{
    struct span bytes = binary_bytes_at(binary, address);
    if (bytes.len < sizeof(uint64_t))
        return 0;
    uint64_t pointer = bfd_get_64(binary->file, bytes.ptr);
    if (pointer)
        return pointer;
    binary_relocate(binary);
    return bfd_get_64(binary->file, binary_bytes_at(binary, address).ptr);
}

static void set_pointer(struct binary *binary, uint64_t address, uint64_t value)
{
    struct span target = binary_bytes_at(binary, address);
    if (target.len < sizeof value || bfd_get_64(binary->file, target.ptr))
        return;
    struct binary_section *section = binary_section_at(binary, address);
    if (!section->copy)
        section->bytes = section->copy = xmemdup(section->bytes, section->size, section->size);
    bfd_put_64(binary->file, value, section->copy + (address - section->address));
}

void binary_relocate(struct binary *binary)
{
    if (binary->is_64_bit && !binary->is_relocated)
        symbols_relocate(binary, set_pointer);
    binary->is_relocated = true;
}

#include "image/binary.h"

#include "base/diag.h"

#include <bfd.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <libiberty.h>
#include <sys/stat.h>
#include <unistd.h>

/* How libbfd's symbols start in an ELF file.  Its public header has no call for the size or
   the visibility.  */
struct elf_symbol {
    asymbol symbol;
    bfd_vma value, size;
    unsigned long name;
    unsigned char info, other;
};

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
static bool check_kind(const char *path, uint64_t *file_size)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return diag_fail(path, 0, "%s", strerror(errno));
    struct stat status;
    char head[16], tail[12];
    const char *cause = "not a regular file; give the program's own path";
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
        *file_size = (uint64_t)status.st_size;
        cause = foreign_kind(read_at(fd, head, sizeof head, 0),
                             read_at(fd, tail, sizeof tail, status.st_size - (off_t)sizeof tail));
    }
    close(fd);
    return !cause || diag_fail(path, 0, "%s", cause);
}

/* Each failure is reported here, in the user's terms.  */
static void ignore_message(const char *format, va_list arguments)
{
    (void)format;
    (void)arguments;
}

static bool open_elf(const char *path, bfd **file)
{
    if (!(*file = bfd_openr(path, NULL)))
        return diag_fail(path, 0, "%s", bfd_errmsg(bfd_get_error()));
    if (bfd_check_format(*file, bfd_object) && bfd_get_flavour(*file) == bfd_target_elf_flavour)
        return true;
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

static bool list_sections(struct binary *binary, uint64_t file_size)
{
    for (asection *section = binary->file->sections; section; section = section->next) {
        uint64_t offset = (uint64_t)section->filepos, size = section->size;
        if (!(section->flags & SEC_HAS_CONTENTS) || !(section->flags & SEC_ALLOC) || !size)
            continue;
        if (offset > file_size || size > file_size - offset || size > UINT64_MAX - section->vma)
            return fail_damaged(binary->path, "a section lies past its end");
        *ARRAY_PUSH(binary->sections) = (struct binary_section){
            section->vma, offset, size, (section->flags & SEC_CODE) != 0, section, NULL};
    }
    ARRAY_SORT(binary->sections, compare_sections);
    return true;
}

bool binary_open(struct binary *binary, const char *path)
{
    *binary = (struct binary){.path = path};
    bfd_init();
    bfd_set_error_handler(ignore_message);
    uint64_t file_size = 0;
    if (!check_kind(path, &file_size) || !open_elf(path, &binary->file))
        return false;
    const bfd *file = binary->file;
    if (!(file->flags & (EXEC_P | DYNAMIC)))
        return diag_fail(path, 0, "an object file; give the program that it is linked into");
    binary->is_64_bit = bfd_get_arch_size(binary->file) == 64;
    binary->is_big_endian = bfd_big_endian(file);
    for (size_t i = 0; file->build_id && i < file->build_id->size; i++)
        buf_printf(&binary->build_id, "%02x", file->build_id->data[i]);
    return list_sections(binary, file_size);
}

/* Gives the count, or -1 if the table is damaged.  The caller frees *TABLE.  */
static long read_table(bfd *file, bool dynamic, asymbol ***table)
{
    long bytes =
        dynamic ? bfd_get_dynamic_symtab_upper_bound(file) : bfd_get_symtab_upper_bound(file);
    *table = NULL;
    if (bytes <= 0)
        return bytes == 0 || bfd_get_error() == bfd_error_invalid_operation ? 0 : -1;
    *table = xmalloc((size_t)bytes);
    return dynamic ? bfd_canonicalize_dynamic_symtab(file, *table)
                   : bfd_canonicalize_symtab(file, *table);
}

static enum binding binding_of(const asymbol *symbol)
{
    if (symbol->flags & BSF_LOCAL)
        return BINDING_LOCAL;
    return symbol->flags & BSF_WEAK ? BINDING_WEAK : BINDING_GLOBAL;
}

static bool add_symbols(struct binary *binary, bfd *file, bool dynamic)
{
    asymbol **table;
    long count = read_table(file, dynamic, &table);
    for (long i = 0; i < count; i++) {
        const asymbol *symbol = table[i];
        const struct elf_symbol *elf = (const struct elf_symbol *)symbol;
        if (symbol->flags & BSF_FILE && symbol->name)
            *ARRAY_PUSH(binary->source_files) = span_of(symbol->name);
        /* ARM marks code and data with "$x" and "$d".  */
        if (!(symbol->section->flags & SEC_ALLOC) ||
            symbol->flags & (BSF_SECTION_SYM | BSF_FILE | BSF_THREAD_LOCAL) || !symbol->name ||
            symbol->name[0] == '\0' || symbol->name[0] == '$')
            continue;
        bool is_code = (symbol->section->flags & SEC_CODE) != 0;
        *ARRAY_PUSH(binary->symbols) = (struct binary_symbol){
            .name = span_of(symbol->name),
            .address = bfd_asymbol_value(symbol),
            .size = elf->size,
            .is_hidden = ELF64_ST_VISIBILITY(elf->other) == STV_HIDDEN,
            .order = (uint32_t)i,
            .binding = binding_of(symbol),
            .is_code = is_code,
            .is_function = is_code && symbol->flags & (BSF_FUNCTION | BSF_GNU_INDIRECT_FUNCTION),
        };
    }
    free(table);
    return count >= 0 || fail_damaged(bfd_get_filename(file), "its symbols cannot be read");
}

static int compare_symbols(const void *left, const void *right)
{
    const struct binary_symbol *a = left, *b = right;
    return a->address != b->address ? COMPARE(a->address, b->address)
                                    : span_compare(a->name, b->name);
}

static bool has_line_table(bfd *file)
{
    return bfd_get_section_by_name(file, ".debug_line") ||
           bfd_get_section_by_name(file, ".zdebug_line");
}

/* libbfd checks the debug file's build id or checksum, so it is of this build.  */
static bool open_debug_file(struct binary *binary, const char *debug_dir)
{
    if (has_line_table(binary->file)) {
        binary->debug_path = xstrdup(binary->path);
        return true;
    }
    char *path = bfd_follow_build_id_debuglink(binary->file, debug_dir);
    if (!path && !(path = bfd_follow_gnu_debuglink(binary->file, debug_dir)))
        return true;
    bool opened = open_elf(path, &binary->debug_file);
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

bool binary_read_symbols(struct binary *binary, const char *debug_dir)
{
    if (!open_debug_file(binary, debug_dir) || !add_symbols(binary, binary->file, false))
        return false;
    if (!binary->symbols.count && binary->debug_file &&
        !add_symbols(binary, binary->debug_file, false))
        return false;
    binary->is_stripped = binary->symbols.count == 0;
    if (binary->is_stripped && !add_symbols(binary, binary->file, true))
        return false;
    ARRAY_SORT(binary->symbols, compare_symbols);
    return has_code_symbol(binary) || binary_fail_stripped(binary);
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
        free(section->bytes);
    ARRAY_FREE(binary->sections);
    ARRAY_FREE(binary->symbols);
    ARRAY_FREE(binary->source_files);
    buf_free(&binary->build_id);
    free(binary->debug_path);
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

static int compare_with_section(const void *key, const void *item)
{
    uint64_t address = *(const uint64_t *)key;
    const struct binary_section *section = item;
    return address < section->address ? -1 : address - section->address >= section->size;
}

struct binary_section *binary_section_at(struct binary *binary, uint64_t address)
{
    if (!binary->sections.count)
        return NULL;
    return bsearch(&address, binary->sections.items, binary->sections.count,
                   sizeof *binary->sections.items, compare_with_section);
}

struct span binary_bytes_at(struct binary *binary, uint64_t address)
{
    struct binary_section *section = binary_section_at(binary, address);
    if (!section || (!section->bytes &&
                     !bfd_malloc_and_get_section(binary->file, section->section, &section->bytes)))
        return NO_TEXT;
    return span_from((struct span){(const char *)section->bytes, section->size},
                     address - section->address);
}

void binary_relocate(struct binary *binary)
{
    asymbol **symbols;
    long bytes = read_table(binary->file, true, &symbols) < 0
                     ? 0
                     : bfd_get_dynamic_reloc_upper_bound(binary->file);
    arelent **relocations = bytes > 0 ? xmalloc((size_t)bytes) : NULL;
    long count =
        relocations ? bfd_canonicalize_dynamic_reloc(binary->file, relocations, symbols) : 0;
    for (long i = 0; i < count; i++) {
        const arelent *relocation = relocations[i];
        if (!relocation->howto || !relocation->howto->name ||
            !span_ends(span_of(relocation->howto->name), "_RELATIVE"))
            continue;
        struct span target = binary_bytes_at(binary, relocation->address);
        if (target.len >= sizeof(uint64_t))
            bfd_put_64(binary->file, relocation->addend, (char *)target.ptr);
    }
    free(relocations);
    free(symbols);
}

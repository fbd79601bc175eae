#include "mapmaker/mlton/assemble.h"

#include "base/diag.h"
#include "base/writer.h"
#include "elf/sections.h"

#include <errno.h>
#include <libiberty.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FD_PATH_SIZE = 32 };

/* The assembler inherits it, and so a signal leaves no file behind.  */
static int open_in_memory(char path[FD_PATH_SIZE])
{
    int fd = memfd_create("assembly", 0);
    (void)snprintf(path, FD_PATH_SIZE, "/proc/self/fd/%d", fd);
    return fd;
}

static bool run_assembler(const struct assembly_listing *listing, bool is_64_bit, char *object_path)
{
    char source_path[FD_PATH_SIZE];
    struct writer source = {.fd = open_in_memory(source_path), .name = "the assembler's input"};
    writer_pass(&source, buf_span(&listing->text));
    writer_flush(&source);

    char as[] = "as", wide[] = "--64", narrow[] = "--32", output[] = "-o";
    char *arguments[] = {as, is_64_bit ? wide : narrow, output, object_path, source_path, NULL};
    int status = 0, error = 0;
    /* Its messages would be of a text that nobody can see.  */
    const char *failure =
        pex_one(PEX_SEARCH, as, arguments, diag_program(), NULL, "/dev/null", &status, &error);
    writer_close(&source);
    if (failure)
        return diag_fail(listing->path, 0, "cannot run 'as' on it: %s", strerror(error));
    return !status || diag_fail(listing->path, 0, "'as' fails on it");
}

static void let_differ(struct object_code *code, uint64_t from, uint64_t to)
{
    for (uint64_t at = from; at < to && at < code->bytes.len; at++)
        code->may_differ[at] = true;
}

/* To do without the global offset table, a linker also rewrites the opcode.  */
static void read_relocation(struct object_code *code, GElf_Rela relocation, bool is_64_bit)
{
    enum { OPCODE_BYTES = 3 };
    uint64_t type = GELF_R_TYPE(relocation.r_info), at = relocation.r_offset;
    bool is_relaxed = is_64_bit ? type == R_X86_64_GOTPCREL || type == R_X86_64_GOTPCRELX ||
                                      type == R_X86_64_REX_GOTPCRELX
                                : type == R_386_GOT32X;
    let_differ(code, is_relaxed && at >= OPCODE_BYTES ? at - OPCODE_BYTES : at,
               at + (is_64_bit && type == R_X86_64_64 ? sizeof(uint64_t) : sizeof(uint32_t)));
}

static void read_relocations(struct object_code *code, Elf_Data *data, bool is_64_bit)
{
    GElf_Rela wide;
    GElf_Rel narrow;
    for (int i = 0; gelf_getrela(data, i, &wide); i++)
        read_relocation(code, wide, is_64_bit);
    for (int i = 0; gelf_getrel(data, i, &narrow); i++)
        read_relocation(code, (GElf_Rela){narrow.r_offset, narrow.r_info, 0}, is_64_bit);
}

/* The assembler puts .text first.  */
enum { TEXT_SECTION = 1 };

/* Gives how many points were found.  */
static uint32_t read_points(struct object_code *code, const struct assembly_listing *listing,
                            Elf *elf, Elf_Data *data, size_t names)
{
    uint32_t found = 0, point;
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        const char *text = elf_strptr(elf, names, symbol.st_name);
        struct span name = text ? span_of(text) : NO_TEXT;
        if (span_take(&name, POINT_PREFIX) && span_to_u32(name, &point) && point == found &&
            point < listing->point_count && symbol.st_shndx == TEXT_SECTION &&
            symbol.st_value <= code->bytes.len)
            code->offsets[found++] = (uint32_t)symbol.st_value;
    }
    return found;
}

static bool read_object(struct object_code *code, const struct assembly_listing *listing,
                        Elf *object, bool is_64_bit)
{
    struct span text = section_bytes(section_named(object, ".text"));
    buf_add(&code->bytes, text);
    code->may_differ = XCNEWVEC(bool, text.len);
    code->offsets = XCNEWVEC(uint32_t, listing->point_count);

    uint32_t found = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; gelf_getshdr(section = elf_nextscn(object, section), &header);) {
        Elf_Data *data = elf_getdata(section, NULL);
        if (header.sh_type == SHT_SYMTAB)
            found = read_points(code, listing, object, data, header.sh_link);
        else if ((header.sh_type == SHT_RELA || header.sh_type == SHT_REL) &&
                 header.sh_info == TEXT_SECTION)
            read_relocations(code, data, is_64_bit);
    }
    /* Each version of the assembler has its own favourite no-ops.  */
    ARRAY_EACH (mark, listing->marks)
        if (mark->kind == LISTING_PADDING)
            let_differ(code, code->offsets[mark->point], code->offsets[mark->point + 1]);
    return found == listing->point_count;
}

bool assemble(struct object_code *code, const struct assembly_listing *listing, bool is_64_bit)
{
    char path[FD_PATH_SIZE];
    int fd = open_in_memory(path);
    if (fd < 0)
        return diag_fail(listing->path, 0, "%s", strerror(errno));
    bool done = run_assembler(listing, is_64_bit, path);
    if (done) {
        Elf *object = sections_open(path);
        done = (object && read_object(code, listing, object, is_64_bit)) ||
               diag_fail(listing->path, 0, "its code is not all in .text, as MLton's is");
        elf_end(object);
    }
    close(fd);
    return done;
}

bool object_code_is(const struct object_code *code, struct span linked)
{
    if (linked.len < code->bytes.len)
        return false;
    for (size_t i = 0; i < code->bytes.len; i++)
        if (linked.ptr[i] != code->bytes.ptr[i] && !code->may_differ[i])
            return false;
    return true;
}

void object_code_free(struct object_code *code)
{
    buf_free(&code->bytes);
    free(code->may_differ);
    free(code->offsets);
}

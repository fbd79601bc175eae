#include "copy/sections.h"

#include "base/diag.h"

#include <endian.h>
#include <errno.h>
#include <libiberty.h>

enum { NATIVE_ORDER = BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB };
enum { LARGEST_ALIGNMENT = 8, MOST_NEW_SECTIONS = 16 };

static struct copy_section *new_section(struct copy_file *file, const char *name)
{
    struct copy_section *section = xcalloc(1, sizeof *section);
    section->index = (uint32_t)file->sections.count;
    buf_add_string(&section->name, name);
    return *ARRAY_PUSH(file->sections) = section;
}

static void rename_section(struct copy_section *section, const char *prefix, size_t dropped)
{
    char *name = concat(prefix, buf_string(&section->name) + dropped, NULL);
    buf_set(&section->name, span_of(name));
    section->has_new_name = true;
    free(name);
}

/* A compressed section can take no more bytes, so all are unpacked.  */
static bool read_section(struct copy_file *file, Elf_Scn *old, size_t names)
{
    GElf_Shdr header;
    const char *name =
        gelf_getshdr(old, &header) ? elf_strptr(file->original, names, header.sh_name) : NULL;
    if (!name)
        return false;
    struct copy_section *section = new_section(file, name);
    bool is_gnu_packed = span_starts(span_of(name), ".zdebug_");
    bool is_packed = is_gnu_packed || header.sh_flags & SHF_COMPRESSED;
    if (is_gnu_packed)
        rename_section(section, ".", strlen(".z"));
    if (is_packed && (is_gnu_packed ? elf_compress_gnu : elf_compress)(old, 0, 0) < 0)
        return false;
    gelf_getshdr(old, &section->header);
    if (header.sh_type == SHT_NOBITS || header.sh_type == SHT_NULL || !header.sh_size)
        return true;
    const Elf_Data *data = (is_packed ? elf_getdata : elf_rawdata)(old, NULL);
    if (data)
        section->kept = (struct span){data->d_buf, data->d_size};
    return data != NULL;
}

bool copy_file_open(struct copy_file *file, const char *path)
{
    *file = (struct copy_file){path, .original = sections_open(path)};
    GElf_Ehdr header;
    if (!gelf_getehdr(file->original, &header))
        return diag_fail(path, 0, "not an ELF file that can be copied");
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != NATIVE_ORDER)
        return diag_fail(path, 0,
                         "a named copy needs a 64-bit program of this machine's byte order");
    if (!header.e_shnum || header.e_shnum >= SHN_LORESERVE - MOST_NEW_SECTIONS ||
        !header.e_shstrndx || header.e_shstrndx >= header.e_shnum)
        return diag_fail(path, 0, "it has no table of sections that can be added to");
    new_section(file, "");
    for (Elf_Scn *old = NULL; (old = elf_nextscn(file->original, old));)
        if (!read_section(file, old, header.e_shstrndx))
            return diag_fail(path, 0, "cannot read section %zu: %s", elf_ndxscn(old),
                             elf_errmsg(-1));
    return true;
}

void copy_file_close(struct copy_file *file)
{
    ARRAY_EACH (section, file->sections) {
        buf_free(&(*section)->name);
        buf_free(&(*section)->added);
        free(*section);
    }
    ARRAY_FREE(file->sections);
    elf_end(file->original);
}

struct copy_section *copy_file_find(const struct copy_file *file, const char *name)
{
    ARRAY_EACH (section, file->sections)
        if (span_is(buf_span(&(*section)->name), name) &&
            (*section)->header.sh_type != SHT_NOBITS && !((*section)->header.sh_flags & SHF_ALLOC))
            return *section;
    return NULL;
}

struct copy_section *copy_file_section(struct copy_file *file, const char *name)
{
    struct copy_section *section = copy_file_find(file, name);
    if (!section) {
        section = new_section(file, name);
        section->has_new_name = true;
        section->header = (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_addralign = 1};
    }
    return section;
}

void copy_section_own(struct copy_section *section)
{
    buf_add(&section->added, section->kept);
    section->kept = NO_TEXT;
}

void copy_section_retire(struct copy_section *section)
{
    rename_section(section, ".unused", 0);
    section->header = (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_addralign = 1};
    section->kept = NO_TEXT;
}

static bool add_data(Elf_Scn *section, struct span bytes, size_t offset)
{
    Elf_Data *data = bytes.len ? elf_newdata(section) : NULL;
    if (data)
        *data = (Elf_Data){.d_buf = (void *)bytes.ptr,
                           .d_type = ELF_T_BYTE,
                           .d_version = EV_CURRENT,
                           .d_size = bytes.len,
                           .d_off = (int64_t)offset,
                           .d_align = 1};
    return data || !bytes.len;
}

static uint64_t aligned(uint64_t offset)
{
    return (offset + LARGEST_ALIGNMENT - 1) / LARGEST_ALIGNMENT * LARGEST_ALIGNMENT;
}

/* What is loaded stays where it is.  The rest goes to *END.  */
static bool put_section(Elf *elf, struct copy_section *section, uint64_t *end)
{
    Elf64_Shdr *header = &section->header;
    if (!(header->sh_flags & SHF_ALLOC) && header->sh_type != SHT_NULL) {
        header->sh_offset = aligned(*end);
        header->sh_size = copy_section_size(section);
        *end = header->sh_offset + header->sh_size;
    }
    Elf_Scn *fresh = elf_newscn(elf);
    return fresh && add_data(fresh, section->kept, 0) &&
           add_data(fresh, buf_span(&section->added), section->kept.len) &&
           gelf_update_shdr(fresh, header);
}

/* Sets *END past all that is loaded.  */
static bool put_segments(const struct copy_file *file, Elf *elf, const GElf_Ehdr *header,
                         uint64_t *end)
{
    *end = header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr);
    if (!gelf_newphdr(elf, header->e_phnum))
        return false;
    for (int i = 0; i < header->e_phnum; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(file->original, i, &segment) || !gelf_update_phdr(elf, i, &segment))
            return false;
        if (segment.p_offset + segment.p_filesz > *end)
            *end = segment.p_offset + segment.p_filesz;
    }
    ARRAY_EACH (section, file->sections) {
        uint64_t own_end = (*section)->header.sh_offset + copy_section_size(*section);
        if ((*section)->header.sh_flags & SHF_ALLOC && own_end > *end)
            *end = own_end;
    }
    return true;
}

static void add_new_names(const struct copy_file *file, struct copy_section *names)
{
    ARRAY_EACH (section, file->sections)
        if ((*section)->has_new_name) {
            (*section)->header.sh_name = (Elf64_Word)copy_section_size(names);
            buf_add(&names->added, buf_span(&(*section)->name));
            buf_add_char(&names->added, '\0');
        }
}

bool copy_file_write(struct copy_file *file, int fd, const char *name)
{
    GElf_Ehdr header;
    gelf_getehdr(file->original, &header);
    add_new_names(file, file->sections.items[header.e_shstrndx]);

    Elf *elf = elf_begin(fd, ELF_C_WRITE, NULL);
    uint64_t end = 0;
    bool done = gelf_newehdr(elf, ELFCLASS64) && put_segments(file, elf, &header, &end);
    for (size_t i = 1; done && i < file->sections.count; i++)
        done = put_section(elf, file->sections.items[i], &end);
    header.e_shoff = aligned(end);
    errno = 0;
    /* Left to place the sections itself, libelf writes a program that crashes.  */
    done = done && gelf_update_ehdr(elf, &header) &&
           elf_flagelf(elf, ELF_C_SET, ELF_F_LAYOUT | ELF_F_PERMISSIVE) &&
           elf_update(elf, ELF_C_WRITE) >= 0;
    if (!done)
        diag_note_at(name, 0, "cannot write the copy: %s",
                     errno ? strerror(errno) : elf_errmsg(-1));
    elf_end(elf);
    return done;
}

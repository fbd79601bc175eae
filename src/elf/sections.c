#include "elf/sections.h"

#include "base/diag.h"
#include "base/writer.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { HEADER_ALIGNMENT = 8 };

Elf *sections_open(const char *path)
{
    elf_version(EV_CURRENT);
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    Elf *elf = file_id_of_fd(fd).inode ? elf_begin(fd, ELF_C_READ_MMAP, NULL) : NULL;
    GElf_Ehdr header;
    /* libelf gives a truncated file no sections.  */
    if (!gelf_getehdr(elf, &header) || elf_cntl(elf, ELF_C_FDREAD) != 0 ||
        (header.e_shoff && !elf_nextscn(elf, NULL))) {
        elf_end(elf);
        elf = NULL;
    }
    if (fd >= 0)
        close(fd);
    return elf;
}

Elf_Scn *section_named(Elf *elf, const char *name)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *own =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (own && strcmp(own, name) == 0 && header.sh_type != SHT_NOBITS)
            return section;
    }
    return NULL;
}

Elf_Scn *section_of_type(Elf *elf, uint32_t type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return section;
    return NULL;
}

struct span section_bytes(Elf_Scn *section)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) ||
        (header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0))
        return NO_TEXT;
    const Elf_Data *data = elf_rawdata(section, NULL);
    return data && data->d_buf ? (struct span){data->d_buf, data->d_size} : NO_TEXT;
}

void sections_add_build_id(Elf *elf, struct buf *out)
{
    const void *bytes;
    ssize_t length = dwelf_elf_gnu_build_id(elf, &bytes);
    for (ssize_t i = 0; i < length; i++)
        buf_printf(out, "%02x", ((const unsigned char *)bytes)[i]);
}

bool sections_hold_string(Elf *elf, struct span text)
{
    char *wanted = format_text("%.*s", SPAN_ARG(text));
    struct span bytes = section_bytes(section_named(elf, ".rodata"));
    bool found = bytes.len && memmem(bytes.ptr, bytes.len, wanted, text.len + 1);
    free(wanted);
    return found;
}

/* Give SECTION these BYTES, at *END of the file.  */
static bool move_to_end(Elf_Scn *section, struct span bytes, uint64_t *end)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(section, NULL);
    if (!gelf_getshdr(section, &header) || (!data && !(data = elf_newdata(section))))
        return false;
    *data = (Elf_Data){.d_buf = (void *)bytes.ptr,
                       .d_size = bytes.len,
                       .d_type = ELF_T_BYTE,
                       .d_version = EV_CURRENT,
                       .d_align = 1};
    header.sh_offset = *end;
    header.sh_size = bytes.len;
    header.sh_addralign = 1;
    *end += bytes.len;
    return elf_flagdata(data, ELF_C_SET, ELF_F_DIRTY) && gelf_update_shdr(section, &header);
}

/* NAMES keeps the longer table of names until it is written.  */
static Elf_Scn *new_section(Elf *elf, const char *name, struct buf *names, uint64_t *end)
{
    size_t index;
    Elf_Scn *table = elf_getshdrstrndx(elf, &index) == 0 && index ? elf_getscn(elf, index) : NULL;
    const Elf_Data *old = elf_getdata(table, NULL);
    if (!old || !old->d_buf)
        return NULL;
    buf_add_bytes(names, old->d_buf, old->d_size);
    GElf_Shdr header = {.sh_name = (GElf_Word)names->len, .sh_type = SHT_PROGBITS};
    buf_add_bytes(names, name, strlen(name) + 1);
    Elf_Scn *section = move_to_end(table, buf_span(names), end) ? elf_newscn(elf) : NULL;
    return section && gelf_update_shdr(section, &header) ? section : NULL;
}

/* Whatever changes goes after the END of the old file.  */
static bool put_in_copy(int fd, uint64_t end, const char *name, struct span bytes)
{
    Elf *elf = elf_begin(fd, ELF_C_RDWR, NULL);
    struct buf names = {0};
    GElf_Ehdr header;
    Elf_Scn *section = section_named(elf, name);
    bool done = (section || (section = new_section(elf, name, &names, &end))) &&
                move_to_end(section, bytes, &end) && gelf_getehdr(elf, &header);
    if (done) {
        header.e_shoff = (end + HEADER_ALIGNMENT - 1) / HEADER_ALIGNMENT * HEADER_ALIGNMENT;
        /* Unless the whole file is dirty, libelf writes rubbish for a new section's header.  */
        done = gelf_update_ehdr(elf, &header) &&
               elf_flagelf(elf, ELF_C_SET, ELF_F_LAYOUT | ELF_F_DIRTY) &&
               elf_update(elf, ELF_C_WRITE) >= 0;
    }
    elf_end(elf);
    buf_free(&names);
    return done;
}

bool sections_put(const char *path, const char *name, struct span bytes)
{
    /* After a failure it stays open, so that the old file is kept.  */
    static struct writer out;
    Elf *elf = sections_open(path);
    struct span old = NO_TEXT;
    if (elf)
        old.ptr = elf_rawfile(elf, &old.len);
    bool done = old.len ? writer_open_replacement(&out, path)
                        : diag_fail(path, 0, "not an ELF file that can take a section");
    if (done) {
        writer_pass(&out, old);
        writer_flush(&out);
        errno = 0;
        done = put_in_copy(out.fd, old.len, name, bytes) ||
               diag_fail(path, 0, "cannot add the section %s: %s", name,
                         errno ? strerror(errno) : elf_errmsg(-1));
    }
    if (done)
        writer_close(&out);
    elf_end(elf);
    return done;
}

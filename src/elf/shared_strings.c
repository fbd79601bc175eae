#include "elf/shared_strings.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

struct span debug_section(Elf *elf, const char *wanted)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return NO_TEXT;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (!name || strcmp(name, wanted) != 0 ||
            (header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0))
            continue;
        const Elf_Data *data = elf_getdata(section, NULL);
        if (data && data->d_buf)
            return (struct span){data->d_buf, data->d_size};
    }
    return NO_TEXT;
}

/* Empties PATH.  */
static void read_if_of_build(struct buf *strings, struct buf *path, struct span build_id)
{
    buf_add_char(path, '\0');
    int fd = strings->len ? -1 : open(path->ptr, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    path->len = 0;
    if (fd < 0)
        return;
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    const void *id = NULL;
    ssize_t length = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;
    if (length > 0 && span_equal((struct span){id, (size_t)length}, build_id))
        buf_set(strings, debug_section(elf, ".debug_str"));
    elf_end(elf);
    close(fd);
}

void shared_strings_read(struct buf *strings, Dwarf *dwarf, const char *debug_dir)
{
    const char *link;
    const void *bytes;
    ssize_t length = dwelf_dwarf_gnu_debugaltlink(dwarf, &link, &bytes);
    if (length <= 0)
        return;
    struct span id = {bytes, (size_t)length}, name = span_of(link);
    struct buf path = {0};
    buf_printf(&path, "%s/.build-id/", debug_dir);
    for (size_t i = 0; i < id.len; i++)
        buf_printf(&path, i == 1 ? "/%02x" : "%02x", (unsigned)span_at(id, i));
    buf_add_string(&path, ".debug");
    read_if_of_build(strings, &path, id);
    buf_add(&path, name);
    read_if_of_build(strings, &path, id);
    if (span_take(&name, "/usr/lib/debug/")) {
        buf_printf(&path, "%s/%.*s", debug_dir, SPAN_ARG(name));
        read_if_of_build(strings, &path, id);
    }
    buf_free(&path);
}

struct span attribute_text(const struct buf *strings, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    if (!dwarf_attr(die, name, &attribute))
        return NO_TEXT;
    if (attribute.form != DW_FORM_GNU_strp_alt || !strings->len) {
        const char *text = dwarf_formstring(&attribute);
        return text ? span_of(text) : NO_TEXT;
    }
    /* libdw gives the offset only for a form that is a number, of the same size.  */
    attribute.form = DW_FORM_data4;
    Dwarf_Word offset;
    if (dwarf_formudata(&attribute, &offset) != 0)
        return NO_TEXT;
    struct span rest = span_from(buf_span(strings), offset);
    return span_take_field(&rest, '\0');
}

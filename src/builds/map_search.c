/* Where maps are stored: in the current folder, on MLFILT_MAP_PATH, and beside their programs.  */
#include "builds/map_choice.h"

#include "base/inputs.h"
#include "base/limits.h"
#include "builds/image_name.h"
#include "languages/language.h"

#include <errno.h>
#include <fcntl.h>
#include <libiberty.h>
#include <unistd.h>

enum { HEADER_SIZE = 16 * KIB };

/* What follows WORD on a line of TEXT.  */
static struct span header_value(struct span text, const char *word)
{
    const char *at = span_search(text, word);
    struct span rest = at ? span_between(at + strlen(word), span_end(text)) : NO_TEXT;
    struct span line = span_take_field(&rest, '\n');
    return is_blank(span_at(line, 0)) ? span_trim(span_take_field(&line, '\r')) : NO_TEXT;
}

/* So that a map which was saved as UTF-16 is found too, and refused with that cause.  */
static struct span without_nuls(char *bytes, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (bytes[i])
            bytes[kept++] = bytes[i];
    return (struct span){bytes, kept};
}

/* A linker map may well have the same file name, so only the header is read at first.  Any map
   will do for an empty IMAGE.  */
static bool read_header(struct stored_map *stored, struct span image)
{
    if (!file_id_of_path(stored->path).inode)
        return false;
    char bytes[HEADER_SIZE];
    int fd = open(stored->path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? -1 : read(fd, bytes, sizeof bytes);
    stored->error = length < 0 ? errno : 0;
    if (fd >= 0)
        close(fd);
    if (length < 0)
        return true;
    struct span header = without_nuls(bytes, (size_t)length);
    struct span named = header_value(header, "#!image");
    stored->id = build_id_of(header_value(header, "#!build-id"));
    const struct language *language = language_named(header_value(header, "#!language"));
    stored->is_from_dump = language && language->note_dump;
    if (named.len)
        inputs_note(stored->path);
    return named.len && (!image.len || image_names_agree(named, image));
}

static void try_folder(struct stored_maps *stored, struct span folder, struct span name)
{
    struct stored_map map = {.path = format_text("%.*s%s%.*s.map", SPAN_ARG(folder),
                                                 folder.len && span_last(folder) != '/' ? "/" : "",
                                                 SPAN_ARG(name))};
    if (read_header(&map, name))
        *ARRAY_PUSH(stored->found) = map;
    else
        free(map.path);
}

struct stored_maps stored_maps_of(struct span image)
{
    struct stored_maps stored = {0};
    struct span name = image_file_name(image);
    if (!name.len || name.len > NAME_MAX)
        return stored;
    const char *variable = getenv("MLFILT_MAP_PATH");
    try_folder(&stored, NO_TEXT, name);
    for (struct span folders = span_of(variable ? variable : ""); folders.len;)
        try_folder(&stored, span_take_field(&folders, ':'), name);
    if (span_starts(image, "/"))
        try_folder(&stored, span_between(image.ptr, name.ptr), name);
    return stored;
}

void stored_maps_free(struct stored_maps *stored)
{
    ARRAY_EACH (map, stored->found)
        free(map->path);
    ARRAY_FREE(stored->found);
}

bool stored_map_knows_more(const struct stored_map *stored, const struct build *build)
{
    return build_ids_agree(&stored->id, &build->id) && !build->carries_map &&
           (!build->has_symbols || stored->is_from_dump);
}

char *stored_map_beside(const char *program, const struct build *build)
{
    struct stored_map map = {.path = concat(program, ".map", NULL)};
    if (read_header(&map, NO_TEXT) && stored_map_knows_more(&map, build))
        return map.path;
    free(map.path);
    return NULL;
}

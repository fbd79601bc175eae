#include "names/map_set.h"

#include "base/diag.h"
#include "base/limits.h"
#include "names/image_name.h"
#include "names/mapper.h"

#include <fcntl.h>
#include <libiberty.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_IMAGES_REMEMBERED = 4096, HEADER_SIZE = 16 * KIB };

static bool is_regular_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static char *binary_beside(const struct map *map)
{
    struct span path = span_of(map->path);
    struct buf binary = {0};
    buf_add(&binary, span_head(path, path.len - span_basename(path).len));
    buf_add(&binary, span_basename(map->image));
    if (!map->image.len || !is_regular_file(buf_string(&binary)))
        buf_free(&binary);
    return binary.ptr;
}

static bool is_current(const struct map *map, const char *binary)
{
    struct buf id = {0};
    bool stale = binary && map->build_id.len && mapper_build_id(binary, &id) &&
                 !span_equal(buf_span(&id), map->build_id);
    buf_free(&id);
    return !stale || diag_fail(map->path, 0,
                               "stale map: %s now has another build id; "
                               "renew it with: mlmap -o %s %s",
                               binary, map->path, binary);
}

static void add(struct map_set *set, struct loaded_map loaded)
{
    *ARRAY_PUSH(set->maps) = loaded;
    set->names_plain_words |= loaded.map->names_plain_words;
    set->no_auto_map |= !loaded.automatic;
}

static bool add_file(struct map_set *set, const char *path, bool automatic)
{
    struct map *map = map_read(path);
    if (!map)
        return false;
    /* The shell leaves one when a command fails.  */
    if (!map->text.len)
        diag_note_at(path, 0, "this map is empty");
    char *binary = binary_beside(map);
    if (!is_current(map, binary)) {
        free(binary);
        map_free(map);
        return false;
    }
    add(set, (struct loaded_map){map, automatic, binary});
    return true;
}

bool map_set_add_file(struct map_set *set, const char *path)
{
    return add_file(set, path, false);
}

bool map_set_add_program(struct map_set *set, const char *program)
{
    struct buf text = {0};
    if (!mapper_make_map(program, &text)) {
        buf_free(&text);
        return false;
    }
    struct map *map = map_parse(program, text);
    if (map)
        add(set, (struct loaded_map){map, false, xstrdup(program)});
    return map != NULL;
}

/* A linker map may well have the same file name, so only the header is read at first.  */
static bool header_names_image(const char *path, struct span image)
{
    char header[HEADER_SIZE];
    int fd = is_regular_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    ssize_t length = read(fd, header, sizeof header);
    close(fd);
    return length > 0 &&
           image_names_agree(map_header_image((struct span){header, (size_t)length}), image);
}

static bool try_folder(struct map_set *set, struct span folder, struct span image)
{
    struct buf text = {0};
    buf_printf(&text, "%.*s%s%.*s.map", SPAN_ARG(folder), folder.len ? "/" : "", SPAN_ARG(image));
    const char *path = buf_string(&text);
    bool found = header_names_image(path, image);
    if (found && add_file(set, path, true))
        diag_note("using %s for %.*s", path, SPAN_ARG(image));
    else if (found)
        set->failed = true;
    buf_free(&text);
    return found;
}

void map_set_discover(struct map_set *set, struct span image)
{
    if (set->no_auto_map)
        return;
    image = image_file_name(image);
    if (!image.len || image.len > NAME_MAX || intern_find(&set->images_sought, 0, image) != NO_ID)
        return;
    if (intern_count(&set->images_sought) == MOST_IMAGES_REMEMBERED)
        intern_free(&set->images_sought);
    intern_add(&set->images_sought, 0, image);
    ARRAY_EACH (loaded, set->maps)
        if (map_applies(loaded, image))
            return;

    const char *variable = getenv("MLFILT_MAP_PATH");
    struct span folders = span_of(variable ? variable : "");
    bool found = try_folder(set, NO_TEXT, image);
    while (!found && folders.len)
        found = try_folder(set, span_take_field(&folders, ':'), image);
}

bool map_applies(const struct loaded_map *loaded, struct span image)
{
    if (!image.len)
        return !loaded->automatic;
    return !loaded->map->image.len || image_names_agree(loaded->map->image, image);
}

void map_set_free(struct map_set *set)
{
    ARRAY_EACH (loaded, set->maps) {
        map_free(loaded->map);
        free(loaded->binary);
    }
    ARRAY_FREE(set->maps);
    intern_free(&set->images_sought);
}

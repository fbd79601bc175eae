#include "record/to_profile.h"

#include "base/diag.h"
#include "elf/code_symbols.h"

#include <libiberty.h>
#include <unistd.h>

struct conversion_job {
    struct profile *profile;
    struct map_set *maps;
    struct intern files;    /* those with samples, by address */
    ARRAY(uint32_t) images; /* beside FILES */
    uint32_t *locations;    /* beside the recording's frames */
    uint32_t incomplete;
    ARRAY(uint32_t) stack;
    struct buf text;
};

/* Its own path, if that is still the file, leads to its debug file too.  Otherwise mlmap reads FD,
   which is about to be closed.  */
static void bind_map(struct map_set *maps, const struct mapped_elf *file, int fd, struct span image)
{
    char *path = mapped_file_is_in_place(file) ? xstrdup(file->path)
                                               : format_text("/proc/%d/fd/%d", getpid(), fd);
    map_set_bind(maps, image, buf_span(&file->binary.build_id), path);
    map_set_discover(maps, image);
    free(path);
}

/* A script may build and run several programs at one path.  */
static uint32_t add_image(struct profile *profile, const struct mapped_elf *file)
{
    struct buf name = {0};
    buf_add_string(&name, file->path);
    uint32_t id, fresh = (uint32_t)profile->images.count;
    for (unsigned copy = 2; (id = profile_image(profile, buf_span(&name))) != fresh; copy++) {
        name.len = 0;
        buf_printf(&name, "%s (%u)", file->path, copy);
    }
    buf_free(&name);
    profile->images.items[id].build_id = profile_text(profile, buf_span(&file->binary.build_id));
    return id;
}

static struct span image_of(struct conversion_job *job, struct mapped_elf *file)
{
    uintptr_t key = (uintptr_t)file;
    uint32_t id = intern_add(&job->files, 0, BYTES_OF(key));
    bool is_new = id == job->images.count;
    if (is_new)
        *ARRAY_PUSH(job->images) = add_image(job->profile, file);
    struct span image = job->profile->images.items[job->images.items[id]].path;
    if (!is_new)
        return image;

    int fd = mapped_file_open(file);
    if (!file->binary.elf)
        diag_note_at(file->path, 0, "could not be read, so its code has no names or callers");
    else if (file->is_written_over)
        diag_note_at(file->path, 0, "written over during the run, so its names may be missing");
    else if (file->path[0] == '/')
        bind_map(job->maps, file, fd, image);
    if (fd >= 0)
        close(fd);
    if (file->rules && file->rules->mlton_kind == MLTON_NOT_KEPT)
        diag_note_at(file->path, 0, "its ML code has no callers; build it with mlton-map");
    return image;
}

static uint32_t add_frame(struct conversion_job *job, struct code_frame frame)
{
    struct symbol symbol = {SPAN("[unknown]"), NO_TEXT, FORM_RAW};
    if (!frame.file)
        return profile_location(job->profile, &symbol, NULL);
    symbol.image = image_of(job, frame.file);
    const struct binary_symbol *holder = symbols_find(frame.file, frame.address);
    uint64_t offset = frame.address - (holder ? holder->address : 0);
    /* The map of a stripped program may know code that its symbols do not.  */
    if (holder)
        symbol.text = holder->name;
    else if (map_set_known(job->maps, symbol.image))
        map_set_find_address(job->maps, symbol.image, frame.address, ADDRESS_IN_MEMORY,
                             &symbol.text, &offset);
    job->text.len = 0;
    symbols_add_line(frame.file, frame.address, &job->text);
    struct spot spot = {.offset = offset,
                        .place = buf_span(&job->text),
                        .has_offset = true,
                        .place_is_line = job->text.len > 0};
    return profile_location(job->profile, &symbol, &spot);
}

/* Each frame is looked up once, and not once for each stack that it is in.  */
static void add_locations(struct conversion_job *job, const struct live_recording *recording)
{
    job->locations = xcalloc(recording->frames.count + 1, sizeof *job->locations);
    for (size_t i = 0; i < recording->frames.count; i++)
        job->locations[i] = add_frame(job, recording->frames.items[i]);
    if (recording->whole_samples < recording->samples)
        job->incomplete = profile_location(
            job->profile, &(struct symbol){SPAN(INCOMPLETE_FRAME), NO_TEXT, FORM_RAW}, NULL);
}

static void add_stack(struct conversion_job *job, uint32_t event, struct span key,
                      struct stack_total total)
{
    struct stack_head head;
    memcpy(&head, key.ptr, sizeof head);
    job->stack.count = 0;
    for (size_t at = sizeof head; at < key.len; at += sizeof(uint32_t)) {
        uint32_t frame;
        memcpy(&frame, key.ptr + at, sizeof frame);
        *ARRAY_PUSH(job->stack) = job->locations[frame];
    }
    if (!head.is_whole)
        *ARRAY_PUSH(job->stack) = job->incomplete;
    struct sample sample = {.event = event,
                            .thread = (uint32_t)head.tid,
                            .command = span_of(head.command),
                            .depth = (uint32_t)job->stack.count,
                            .amount = {.count = total.samples, .weight = total.weight}};
    profile_add_sample(job->profile, &sample, job->stack.items);
}

void recording_to_profile(struct live_recording *recording, const char *event,
                          struct profile *profile, struct map_set *maps)
{
    struct conversion_job job = {.profile = profile, .maps = maps};
    maps->prefers_binaries = true;
    add_locations(&job, recording);
    uint32_t event_id = profile_event(profile, span_of(event), "samples");
    profile->events.items[event_id].has_periods = true;
    for (uint32_t id = 0; id < intern_count(&recording->stacks); id++)
        add_stack(&job, event_id, intern_text(&recording->stacks, id), recording->totals.items[id]);
    profile_share_out(profile);
    intern_free(&job.files);
    ARRAY_FREE(job.images);
    free(job.locations);
    ARRAY_FREE(job.stack);
    buf_free(&job.text);
}

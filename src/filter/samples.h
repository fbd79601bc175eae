/* perf script's lines, which come by the million and so have a loop of their own.  */
#ifndef MLFILT_FILTER_SAMPLES_H
#define MLFILT_FILTER_SAMPLES_H

#include "base/writer.h"
#include "formats/frame_memo.h"
#include "names/name_cache.h"

struct samples {
    bool in_stack;   /* the line before was a sample's */
    bool has_images; /* the last frame had one, or was inlined */
    /* Inlined frames wait for the frame around them, which has their image.  */
    struct buf held;
    uint64_t held_address;
    bool held_is_inlined;   /* if not, a source line may yet say that the last is */
    size_t unnamed;         /* frames since the last that had a name */
    struct cues *cues;      /* for skipping frames; made at first use */
    struct frame_memo memo; /* a line as it goes out, or nothing if it stays as it is */
    struct buf plain;
};

/* Take from *LINES, and write, as many as are perf script's.  Gives whether there was one.  */
bool samples_take(struct samples *samples, struct span *lines, bool may_have_colour,
                  struct name_cache *names, struct writer *out);
/* Whether TEXT, the next line, is a frame that stops short of the image that the last one had.  */
bool samples_lack_image(const struct samples *samples, struct span text);
/* Write the frames that are held, since no more will follow.  */
void samples_release(struct samples *samples, struct name_cache *names, struct writer *out);
void samples_free(struct samples *samples);

#endif

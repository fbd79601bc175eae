/* One file for each form of output.  */
#ifndef MLFILT_VIEWS_SOURCE_WRITERS_H
#define MLFILT_VIEWS_SOURCE_WRITERS_H

#include "views/screen.h"
#include "views/source/listing.h"

typedef void annotation_writer(const struct annotation *annotation, const struct source_view *view,
                               struct writer *out);

annotation_writer write_source, write_quickfix, write_annotation_json, write_html, write_callgrind;
/* What write_source prints, but for the files' lines.  */
annotation_writer write_overview;

/* Copy each source into FOLDER with a gutter.  Reports a failure; if a file is in the way,
   nothing is written.  */
bool write_copies(const struct annotation *annotation, const char *folder);

/* changes.c: what a base adds to write_source.  MARK may be NULL.  */
void add_line_change(struct buf *out, const struct figures *figures, const struct mark *mark);
/* The change of the whole, and the functions that only the base has.  */
void print_source_changes(struct screen *screen, const struct figures *figures, double threshold);

#endif

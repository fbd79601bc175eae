/* The first step: each sample to its function, and to the finest place that is known.  */
#ifndef MLFILT_ANNOTATE_COLLECT_H
#define MLFILT_ANNOTATE_COLLECT_H

#include "annotate/annotation.h"
#include "names/labels.h"

/* Fill in the events, functions, categories, references and parts of an ANNOTATION that is all
   zeros.  MAIN_EVENT becomes the first.  It borrows from the profile and the labeler's maps.  */
void collect_samples(struct annotation *annotation, const struct profile *profile,
                     uint32_t main_event, struct labeler *labeler);

#endif

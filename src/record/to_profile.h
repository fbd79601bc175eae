/* From a finished recording to the profile model, ready for profile_name.  */
#ifndef MLFILT_RECORD_TO_PROFILE_H
#define MLFILT_RECORD_TO_PROFILE_H

#include "profile/profile.h"
#include "record/recording.h"

/* Fill an empty PROFILE, and bind in MAPS each file that has samples.  One that cannot be named is
   warned of, and keeps its counts.  Keep RECORDING until the profile is named.  */
void recording_to_profile(struct live_recording *recording, struct profile *profile,
                          struct map_set *maps);

#endif

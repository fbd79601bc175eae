libcore_a_SOURCES += \
	src/profile/batch.c \
	src/profile/batch.h \
	src/profile/events.c \
	src/profile/name_locations.c \
	src/profile/narrow.c \
	src/profile/narrow.h \
	src/profile/pattern.c \
	src/profile/pattern.h \
	src/profile/profile.c \
	src/profile/profile.h \
	src/profile/slices.c \
	src/profile/slices.h \
	src/profile/store.h \
	src/profile/traits.c \
	src/profile/traits.h \
	src/profile/transform.c \
	src/profile/transform.h \
	src/profile/waits.h

libcore_a_SOURCES += \
	src/profile/count_tables.c \
	src/profile/name_locations.c \
	src/profile/profile.c \
	src/profile/profile.h \
	src/profile/report.c \
	src/profile/report.h \
	src/profile/stack_reader.c \
	src/profile/stack_reader.h

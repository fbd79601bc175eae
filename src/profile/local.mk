libcore_a_SOURCES += \
	src/profile/profile.c \
	src/profile/profile.h \
	src/profile/read_profile.c \
	src/profile/read_profile.h \
	src/profile/report.c \
	src/profile/report.h \
	src/profile/stack_reader.c \
	src/profile/stack_reader.h

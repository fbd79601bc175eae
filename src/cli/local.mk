libcore_a_SOURCES += \
	src/cli/convert.c \
	src/cli/convert.h \
	src/cli/map_options.c \
	src/cli/map_options.h \
	src/cli/options.c \
	src/cli/options.h

bin_PROGRAMS += mlfilt
mlfilt_SOURCES = src/cli/mlfilt.c
mlfilt_LDADD = $(CORE_LIBS) -lpcre2-8

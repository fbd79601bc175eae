libcore_a_SOURCES += \
	src/report/calls.c \
	src/report/calls.h \
	src/report/figures.c \
	src/report/figures.h \
	src/report/heading.c \
	src/report/heading.h \
	src/report/match.c \
	src/report/match.h \
	src/report/mine.c \
	src/report/mine.h \
	src/report/phrases.c \
	src/report/phrases.h \
	src/report/screen.c \
	src/report/screen.h \
	src/report/stacks.c \
	src/report/write.h \
	src/report/write_data.c \
	src/report/write_text.c

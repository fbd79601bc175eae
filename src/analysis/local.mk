libcore_a_SOURCES += \
	src/analysis/advice.c \
	src/analysis/advice.h \
	src/analysis/annotation.c \
	src/analysis/annotation.h \
	src/analysis/calls.c \
	src/analysis/calls.h \
	src/analysis/figures.c \
	src/analysis/figures.h \
	src/analysis/files.c \
	src/analysis/heap.c \
	src/analysis/heap.h \
	src/analysis/lines.c \
	src/analysis/match.c \
	src/analysis/match.h \
	src/analysis/mine.c \
	src/analysis/mine.h \
	src/analysis/noise.c \
	src/analysis/noise.h \
	src/analysis/programs.c \
	src/analysis/programs.h \
	src/analysis/rows.c \
	src/analysis/rows.h \
	src/analysis/split.c \
	src/analysis/split.h \
	src/analysis/stacks.c \
	src/analysis/sums.c

libcore_a_SOURCES += \
	src/analysis/annotation.c \
	src/analysis/annotation.h \
	src/analysis/calls.c \
	src/analysis/calls.h \
	src/analysis/collect.c \
	src/analysis/figures.c \
	src/analysis/figures.h \
	src/analysis/line_costs.c \
	src/analysis/marks.c \
	src/analysis/match.c \
	src/analysis/match.h \
	src/analysis/mine.c \
	src/analysis/mine.h \
	src/analysis/place.c \
	src/analysis/stacks.c \
	src/analysis/steps.h

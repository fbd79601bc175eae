libcore_a_SOURCES += \
	src/filter/cuts.c \
	src/filter/cuts.h \
	src/filter/filter.c \
	src/filter/filter.h \
	src/filter/fit.c \
	src/filter/fit.h \
	src/filter/held_table.c \
	src/filter/held_table.h \
	src/filter/loose_rows.c \
	src/filter/loose_rows.h \
	src/filter/samples.c \
	src/filter/samples.h \
	src/filter/scan.c \
	src/filter/scan.h

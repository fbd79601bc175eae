if BUILD_MLRECORD
noinst_LIBRARIES += libcompare.a
libcompare_a_SOURCES = \
	src/compare/command_line.c \
	src/compare/command_line.h \
	src/compare/comparison.c \
	src/compare/comparison.h \
	src/compare/grid.c \
	src/compare/grid.h \
	src/compare/keep.c \
	src/compare/keep.h \
	src/compare/launcher.c \
	src/compare/launcher.h \
	src/compare/pool.c \
	src/compare/pool.h \
	src/compare/rounds.c \
	src/compare/rounds.h \
	src/compare/settings.c \
	src/compare/settings.h \
	src/compare/write.h \
	src/compare/write_json.c \
	src/compare/write_tables.c
endif

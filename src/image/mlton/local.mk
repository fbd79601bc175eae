libimage_a_SOURCES += \
	src/image/mlton/assemble.c src/image/mlton/assemble.h \
	src/image/mlton/assembly.c src/image/mlton/assembly.h \
	src/image/mlton/chunks.c src/image/mlton/chunks.h \
	src/image/mlton/code.h \
	src/image/mlton/describe.c src/image/mlton/describe.h \
	src/image/mlton/dump.c src/image/mlton/dump.h \
	src/image/mlton/entries.c src/image/mlton/entries.h \
	src/image/mlton/flow.c src/image/mlton/flow.h \
	src/image/mlton/layout.c src/image/mlton/layout.h \
	src/image/mlton/listing.c src/image/mlton/listing.h \
	src/image/mlton/match.c src/image/mlton/match.h \
	src/image/mlton/mlton.c src/image/mlton/mlton.h \
	src/image/mlton/pieces.c src/image/mlton/pieces.h \
	src/image/mlton/pointers.c src/image/mlton/pointers.h \
	src/image/mlton/rows.c src/image/mlton/rows.h \
	src/image/mlton/sources.c src/image/mlton/sources.h \
	src/image/mlton/token.c src/image/mlton/token.h \
	src/image/mlton/transfer.c src/image/mlton/transfer.h

dist_bin_SCRIPTS += contrib/mlton-map

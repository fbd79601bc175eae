libcore_a_SOURCES += \
	src/base/arena.c \
	src/base/arena.h \
	src/base/array.c \
	src/base/array.h \
	src/base/buf.c \
	src/base/buf.h \
	src/base/cache.c \
	src/base/cache.h \
	src/base/cues.c \
	src/base/cues.h \
	src/base/diag.c \
	src/base/diag.h \
	src/base/hash.h \
	src/base/install.c \
	src/base/install.h \
	src/base/intern.c \
	src/base/intern.h \
	src/base/json.c \
	src/base/json.h \
	src/base/limits.h \
	src/base/reader.c \
	src/base/reader.h \
	src/base/span.h \
	src/base/text.c \
	src/base/text.h \
	src/base/writer.c \
	src/base/writer.h

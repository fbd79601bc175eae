libcore_a_SOURCES += \
	src/names/category.c \
	src/names/category.h \
	src/names/clashes.c \
	src/names/clashes.h \
	src/names/functions.c \
	src/names/functions.h \
	src/names/name_cache.c \
	src/names/name_cache.h \
	src/names/resolver.c \
	src/names/resolver.h \
	src/names/spelling.c \
	src/names/spelling.h

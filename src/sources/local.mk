libcore_a_SOURCES += \
	src/sources/find_source.c \
	src/sources/find_source.h \
	src/sources/source_text.c \
	src/sources/source_text.h

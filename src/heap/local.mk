if BUILD_MLRECORD
libcore_a_SOURCES += \
	src/heap/mlton_heap.c \
	src/heap/mlton_heap.h \
	src/heap/ocaml_compaction.c \
	src/heap/ocaml_heap.c \
	src/heap/ocaml_heap.h \
	src/heap/ocaml_runtime.c \
	src/heap/runtime.c \
	src/heap/runtime.h
endif

noinst_LIBRARIES += libimage.a
libimage_a_SOURCES =

include src/image/mlton/local.mk

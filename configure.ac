AC_PREREQ([2.69])
AC_INIT([mlfilt], [0.1.0])
AC_CONFIG_SRCDIR([src/cli/mlfilt.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
: ${AR_FLAGS=cr} ${ARFLAGS=cr}
AC_SUBST([ARFLAGS])
AM_PROG_AR
LT_INIT

dnl MLFILT_MISSING(WHAT, DEBIAN-PACKAGE, FEDORA-PACKAGE)
m4_define([MLFILT_MISSING],
  [AC_MSG_ERROR([$1 is missing: install $2 (Debian, Ubuntu) or $3 (Fedora)])])

dnl MLFILT_REQUIRE(HEADER, LIBRARY, FUNCTION, DEBIAN-PACKAGE, FEDORA-PACKAGE)
m4_define([MLFILT_REQUIRE],
  [AC_CHECK_HEADER([$1], [], [MLFILT_MISSING([$1], [$4], [$5])], [
     #define PACKAGE "mlfilt"
     #define PCRE2_CODE_UNIT_WIDTH 8])
   AC_CHECK_LIB([$2], [$3], [:], [MLFILT_MISSING([lib$2], [$4], [$5])], [$6])])

dnl Debian keeps libiberty's headers in a folder of their own.
AC_MSG_CHECKING([for libiberty's headers])
IBERTY_CPPFLAGS=
echo '#include <libiberty/demangle.h>' >conftest.c
iberty_header=`$CC $CPPFLAGS -E conftest.c 2>/dev/null |
  sed -n 's|^# 1 "\(.*\)/demangle\.h".*|\1|p' | sed 1q`
rm -f conftest.c
AS_IF([test -n "$iberty_header"], [IBERTY_CPPFLAGS="-isystem $iberty_header"])
AC_MSG_RESULT([${iberty_header:-the usual path}])
AC_SUBST([IBERTY_CPPFLAGS])

saved_CPPFLAGS=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $IBERTY_CPPFLAGS"
MLFILT_REQUIRE([demangle.h], [iberty], [rust_demangle_callback], [libiberty-dev], [binutils-devel])
CPPFLAGS=$saved_CPPFLAGS
MLFILT_REQUIRE([pcre2.h], [pcre2-8], [pcre2_compile_8], [libpcre2-dev], [pcre2-devel])
MLFILT_REQUIRE([elfutils/libdw.h], [dw], [dwarf_begin], [libdw-dev], [elfutils-devel])
MLFILT_REQUIRE([gelf.h], [elf], [elf_begin], [libelf-dev], [elfutils-libelf-devel])
MLFILT_REQUIRE([zlib.h], [z], [inflate], [zlib1g-dev], [zlib-devel])
MLFILT_REQUIRE([lzma.h], [lzma], [lzma_code], [liblzma-dev], [xz-devel])
MLFILT_REQUIRE([protobuf-c/protobuf-c.h], [protobuf-c], [protobuf_c_message_unpack],
               [libprotobuf-c-dev], [protobuf-c-devel])
AC_CHECK_PROGS([PROTOC], [protoc-c protoc])
AS_IF([test -z "$PROTOC"],
      [MLFILT_MISSING([protoc-c], [protobuf-c-compiler], [protobuf-c-compiler])])

AC_ARG_VAR([BFD_LIBS], [how to link libbfd; the default is its shared library])
: ${BFD_LIBS=-lbfd}
MLFILT_REQUIRE([bfd.h], [bfd], [bfd_openr], [binutils-dev], [binutils-devel], [$BFD_LIBS -liberty])
dnl What reads binaries needs these too, and nothing else may link them.
BFD_LIBS="$BFD_LIBS -lelf -llzma -lz"

dnl mlrecord knows the registers, system calls and stack layouts of one system.
AC_MSG_CHECKING([whether mlrecord supports this system])
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([
  #if !defined __linux__ || !defined __x86_64__ || defined __ILP32__
  #error unsupported
  #endif])], [can_record=yes], [can_record=no])
AC_MSG_RESULT([$can_record])
AC_ARG_ENABLE([mlrecord], [AS_HELP_STRING([--disable-mlrecord], [leave out mlrecord])])
AS_IF([test "$enable_mlrecord" = no], [can_record=no],
      [test $can_record = no],
      [AC_MSG_WARN([mlrecord needs Linux on x86-64, and is left out; record with perf])],
      [AC_DEFINE([HAVE_MLRECORD], [1], [Define if mlrecord is built.])])
AM_CONDITIONAL([BUILD_MLRECORD], [test $can_record = yes])

dnl Without these, libiberty.h declares its own.
AC_CHECK_DECLS([basename(char *), ffs, asprintf, vasprintf, snprintf, vsnprintf, strnlen, strverscmp,
                strtol, strtoul, strtoll, strtoull])
AC_CHECK_PROGS([PYTHON], [python3], [python3])

dnl So that the programs find the maps beside them in the build tree.
AC_CONFIG_LINKS([maps/system.map:maps/system.map
                 maps/ocaml-runtime.map:maps/ocaml-runtime.map
                 maps/mlton-runtime.map:maps/mlton-runtime.map])
AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile mlfilt.pc:src/languages/ocaml/mlfilt.pc.in])
AC_OUTPUT

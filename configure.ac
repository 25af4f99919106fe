AC_PREREQ([2.69])
AC_INIT([trawl], [0.1.0])
AC_CONFIG_SRCDIR([src/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is needed (Debian: pkg-config)])])
PKG_PROG_PKG_CONFIG

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

AC_ARG_ENABLE([static-binary],
	[AS_HELP_STRING([--enable-static-binary], [link trawl so that it needs no other file])])
AS_IF([test "$enable_static_binary" = yes], [PKG_CONFIG="$PKG_CONFIG --static"])

AC_CHECK_FUNCS([mallopt])

dnl TRAWL_LIBRARY(PREFIX, MODULE, DEBIAN-PACKAGE, LIST)
dnl Sets PREFIX_CFLAGS and PREFIX_LIBS, or adds the package to the shell variable LIST, so that
dnl one run names everything that is missing.
AC_DEFUN([TRAWL_LIBRARY], [PKG_CHECK_MODULES([$1], [$2], [], [TRAWL_LACKS([$2], [$3], [$4])])])
AC_DEFUN([TRAWL_LACKS], [$3="$$3 $2"; $3_names="$$3_names $1"])

missing= missing_names= missing_for_check= missing_for_check_names=
TRAWL_LIBRARY([ZLIB], [zlib], [zlib1g-dev], [missing])
TRAWL_LIBRARY([ZSTD], [libzstd], [libzstd-dev], [missing])
TRAWL_LIBRARY([PCRE2], [libpcre2-8], [libpcre2-dev], [missing])
TRAWL_LIBRARY([YAJL], [yajl], [libyajl-dev], [missing])
TRAWL_LIBRARY([XXHASH], [libxxhash], [libxxhash-dev], [missing])
TRAWL_LIBRARY([ELF], [libelf], [libelf-dev], [missing])
TRAWL_LIBRARY([DW], [libdw], [libdw-dev], [missing])
TRAWL_LIBRARY([CURSES], [ncursesw], [libncurses-dev], [missing])
TRAWL_LIBRARY([TERMKEY], [termkey], [libtermkey-dev], [missing])
AC_CHECK_LIB([unistring], [u8_check], [UNISTRING_LIBS=-lunistring],
	[TRAWL_LACKS([libunistring], [libunistring-dev], [missing])])
AC_CHECK_LIB([iberty], [cplus_demangle], [IBERTY_LIBS=-liberty],
	[TRAWL_LACKS([libiberty], [libiberty-dev], [missing])])

TRAWL_LIBRARY([CMOCKA], [cmocka], [libcmocka-dev], [missing_for_check])
TRAWL_LIBRARY([VTERM], [vterm], [libvterm-dev], [missing_for_check])
AC_CHECK_PROG([JQ], [jq], [jq])
AS_IF([test -z "$JQ"], [TRAWL_LACKS([jq], [jq], [missing_for_check])])
AC_CHECK_PROG([ZSTD_PROGRAM], [zstd], [zstd])
AS_IF([test -z "$ZSTD_PROGRAM"], [TRAWL_LACKS([zstd], [zstd], [missing_for_check])])

dnl TRAWL_ARCHIVE(NAME, DEBIAN-PACKAGE): the same for a library that only a static link needs.
AC_DEFUN([TRAWL_ARCHIVE], [AC_CHECK_LIB([$1], [main], [:], [TRAWL_LACKS([lib$1.a], [$2], [missing])])])

AS_IF([test "$enable_static_binary" = yes], [
	STATIC_LDFLAGS='-static -s'
	shared_LDFLAGS=$LDFLAGS
	LDFLAGS="$LDFLAGS $STATIC_LDFLAGS"
	TRAWL_ARCHIVE([bz2], [libbz2-dev])
	TRAWL_ARCHIVE([lzma], [liblzma-dev])
	dnl termkey.pc leaves this out, and yajl.pc names only the shared library.
	TRAWL_ARCHIVE([unibilium], [libunibilium-dev])
	TERMKEY_LIBS="$TERMKEY_LIBS -lunibilium"
	AC_CHECK_LIB([yajl_s], [yajl_alloc], [YAJL_LIBS=-lyajl_s])
	LDFLAGS=$shared_LDFLAGS
])
AC_SUBST([STATIC_LDFLAGS])

AS_IF([test -n "$missing"], [AC_MSG_ERROR([these libraries were not found:$missing_names
On Debian or Ubuntu: apt-get install$missing])])
AS_IF([test -n "$missing_for_check"],
	[AC_MSG_NOTICE(['make check' will also need:$missing_for_check_names])])

AC_SUBST([CORE_CFLAGS], ["$ZLIB_CFLAGS $ZSTD_CFLAGS $PCRE2_CFLAGS $YAJL_CFLAGS $XXHASH_CFLAGS"])
AC_SUBST([SYMBOL_CFLAGS], ["$DW_CFLAGS $ELF_CFLAGS"])
AC_SUBST([SYMBOL_LIBS], ["$DW_LIBS $ELF_LIBS $IBERTY_LIBS"])
AC_SUBST([CORE_LIBS], ["$ZLIB_LIBS $ZSTD_LIBS $PCRE2_LIBS $YAJL_LIBS $XXHASH_LIBS $UNISTRING_LIBS"])
AC_SUBST([TERMINAL_CFLAGS], ["$CURSES_CFLAGS $TERMKEY_CFLAGS"])
AC_SUBST([TERMINAL_LIBS], ["$CURSES_LIBS $TERMKEY_LIBS"])
AC_SUBST([TEST_CFLAGS], ["$CMOCKA_CFLAGS $VTERM_CFLAGS"])
AC_SUBST([TEST_LIBS], ["$CMOCKA_LIBS $VTERM_LIBS"])
AC_SUBST([MISSING_FOR_CHECK], ["$missing_for_check"])
AM_CONDITIONAL([CAN_CHECK], [test -z "$missing_for_check"])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

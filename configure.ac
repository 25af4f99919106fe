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
PKG_PROG_PKG_CONFIG

PKG_CHECK_MODULES([CORE], [zlib libzstd libpcre2-8 yajl libxxhash])
PKG_CHECK_MODULES([TERMINAL], [ncursesw termkey])
PKG_CHECK_MODULES([TEST], [cmocka vterm])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

#include "symbols/demangle.h"

#include "base/memory.h"

/* Or libiberty declares a basename() that conflicts with the C library's. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

char *
demangle(const char *symbol)
{
	char *name = cplus_demangle(symbol, DMGL_AUTO);

	return name ? name : copy_string(symbol);
}

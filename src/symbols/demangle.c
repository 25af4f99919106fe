#include "symbols/demangle.h"

#include "base/buffer.h"

#include <string.h>

/* Or libiberty declares a basename() that conflicts with the C library's. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

char *
demangle(const char *symbol)
{
	char *bare = copy_bytes(symbol, strcspn(symbol, "@"));
	char *name = cplus_demangle(bare, DMGL_AUTO);

	if (!name)
		return bare;
	free(bare);
	return name;
}

string_id
add_demangled(struct strings *strings, const char *symbol, const char *suffix)
{
	char *name = demangle(symbol), *whole = format_string("%s%s", name, suffix);
	string_id id = strings_add(strings, whole);

	free(name);
	free(whole);
	return id;
}

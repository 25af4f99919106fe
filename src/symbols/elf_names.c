#include "symbols/elf_names.h"

#include <gelf.h>
#include <string.h>
#include <unistd.h>

enum {
	WINDOW_SIZE = 2048
};

void
elf_names_open(struct elf_names *names, int descriptor, Elf_Scn *section)
{
	GElf_Shdr header;

	elf_names_close(names);
	if (gelf_getshdr(section, &header) && header.sh_type == SHT_STRTAB &&
	    !(header.sh_flags & SHF_COMPRESSED))
		*names = (struct elf_names){ .descriptor = descriptor,
					     .offset = header.sh_offset,
					     .size = header.sh_size };
}

void
elf_names_close(struct elf_names *names)
{
	array_free(&names->window);
	*names = (struct elf_names){ 0 };
}

static const char *
find_in_window(const struct elf_names *names, uint32_t place)
{
	uint64_t at = place - names->window_start;

	if (at >= names->window.count ||
	    !memchr(names->window.items + at, 0, names->window.count - at))
		return NULL;
	return names->window.items + at;
}

const char *
elf_name(struct elf_names *names, uint32_t place)
{
	const char *name = find_in_window(names, place);

	for (size_t size = WINDOW_SIZE; !name && place < names->size; size *= 2) {
		array_reserve(&names->window, size);

		ssize_t got =
			pread(names->descriptor, names->window.items,
			      MIN(size, names->size - place), (off_t) (names->offset + place));

		names->window_start = place;
		names->window.count = (size_t) MAX(got, 0);
		name = find_in_window(names, place);
		if (names->window.count < size)
			break;
	}
	return name ? name : "";
}

#include "symbols/padding.h"

#include <elfutils/libdw.h>
#include <string.h>
#include <unistd.h>

enum {
	LONGEST_PADDING = 64
};

/* The bytes of x86's traps and no-ops, and of arm64's no-op. */
static const uint8_t filler[] = { 0x00, 0xcc, 0x90, 0x66, 0x2e, 0x0f, 0x1f,
				  0x40, 0x44, 0x80, 0x84, 0x20, 0x03, 0xd5 };

static bool
is_in_function(const struct elf_file *file, Dwarf_CFI *rules, uint64_t address)
{
	Dwarf_Frame *frame;

	if (elf_file_symbol_at(file, address))
		return true;
	if (dwarf_cfi_addrframe(rules, address, &frame) != 0)
		return false;
	free(frame);
	return true;
}

static ssize_t
read_code(const struct elf_file *file, uint64_t address, uint8_t *code, size_t size)
{
	array_each (segment, &file->segments)
		if (address - segment->address < segment->size)
			return pread(file->descriptor, code, size,
				     (off_t) (address - segment->address + segment->offset));
	return 0;
}

/* Padding's first byte does not count: a call that never returns leaves that address behind. */
static bool
is_padding(const struct elf_file *file, Dwarf_CFI *rules, uint64_t address)
{
	uint8_t code[LONGEST_PADDING];

	if (is_in_function(file, rules, address) || is_in_function(file, rules, address - 1))
		return false;

	ssize_t size = read_code(file, address, code, sizeof(code));

	for (ssize_t i = 0; i < size && memchr(filler, code[i], sizeof(filler)); i++)
		if (is_in_function(file, rules, address + (uint64_t) i + 1))
			return true;
	return false;
}

bool
hits_padding(const struct elf_file *file, const uint64_t *linked, size_t count)
{
	size_t first = 0;

	/* The rules can be megabytes, and only an address with no symbol needs them. */
	while (first < count && elf_file_symbol_at(file, linked[first]))
		first++;

	Dwarf_CFI *rules = first < count ? dwarf_getcfi_elf(file->elf) : NULL;
	bool is_hit = false;

	for (size_t i = first; i < count && !is_hit; i++)
		is_hit = is_padding(file, rules, linked[i]);
	dwarf_cfi_end(rules);
	return is_hit;
}

#include "symbols/elf_file.h"

#include "base/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void
read_build_id(struct elf_file *file, const GElf_Phdr *header)
{
	Elf_Data *notes =
		elf_getdata_rawchunk(file->elf, (int64_t) header->p_offset, header->p_filesz,
				     header->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
	size_t next = 0, name, value;
	GElf_Nhdr note;

	while (!file->build_id && (next = gelf_getnote(notes, next, &note, &name, &value))) {
		const uint8_t *bytes = notes->d_buf;
		struct buffer hex = { 0 };

		if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof(ELF_NOTE_GNU) ||
		    memcmp(bytes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) != 0)
			continue;
		for (size_t i = 0; i < note.n_descsz; i++)
			buffer_printf(&hex, "%02x", bytes[value + i]);
		file->build_id = buffer_take(&hex);
	}
}

static void
read_segments(struct elf_file *file)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++) {
		if (header.p_type == PT_NOTE)
			read_build_id(file, &header);
		else if (header.p_type == PT_LOAD && header.p_flags & PF_X)
			array_push(&file->segments,
				   (struct elf_segment){ header.p_offset, header.p_vaddr,
							 header.p_filesz });
	}
}

/* A trace chooses the path, and merely opening a device can have effects. */
static bool
open_regular(struct elf_file *file, const char *path, struct error *error)
{
	struct stat status;

	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
		return fail(error, "not a regular file");
	file->descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (file->descriptor < 0)
		return fail(error, "%s", errno == ENOENT ? "missing" : strerror(errno));
	return true;
}

struct elf_file *
elf_file_open(const char *path, struct error *error)
{
	struct elf_file *file = allocate(1, sizeof(*file));

	if (!open_regular(file, path, error)) {
		free(file);
		return NULL;
	}
	elf_version(EV_CURRENT);
	file->elf = elf_begin(file->descriptor, ELF_C_READ, NULL);
	read_segments(file);
	if (file->segments.count > 0)
		return file;
	(void) fail(error, "not an ELF program or library");
	elf_file_close(file);
	return NULL;
}

void
elf_file_close(struct elf_file *file)
{
	while (file) {
		struct elf_file *debug = file->debug;

		elf_end(file->elf);
		close(file->descriptor);
		array_free(&file->segments);
		array_free(&file->symbols);
		free(file->build_id);
		free(file);
		file = debug;
	}
}

bool
elf_file_ends_code_at(const struct elf_file *file, uint64_t offset)
{
	array_each (segment, &file->segments)
		for (uint64_t page = 4 << 10; page <= 64 << 10; page *= 4)
			if (offset == (segment->offset + segment->size + page - 1) / page * page)
				return true;
	return false;
}

static Elf_Scn *
find_section(Elf *elf, uint32_t type, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) && header->sh_type == type)
			break;
	return section;
}

static struct elf_file *
open_debug_file(const char *build_id, const char *root)
{
	char *path = format_string("%s/usr/lib/debug/.build-id/%.2s/%s.debug", root, build_id,
				   build_id + strnlen(build_id, 2));
	struct error ignored;
	struct elf_file *debug = elf_file_open(path, &ignored);

	free(path);
	if (debug && debug->build_id && strcmp(debug->build_id, build_id) == 0)
		return debug;
	elf_file_close(debug);
	return NULL;
}

/* As perf does, prefers a name that is not weak, then a global one, then few underscores. */
static uint32_t
rank_alias(const GElf_Sym *symbol, const char *name)
{
	int binding = GELF_ST_BIND(symbol->st_info);
	uint32_t order = binding == STB_GLOBAL ? 0 : binding == STB_WEAK ? 2 : 1;

	return order << 8 | (uint8_t) strspn(name, "_");
}

static int
compare_symbols(const void *left, const void *right)
{
	const struct elf_symbol *a = left, *b = right;

	if (a->address != b->address)
		return COMPARE(a->address, b->address);
	if (a->size != b->size)
		return COMPARE(b->size, a->size);
	return a->rank != b->rank ? COMPARE(a->rank, b->rank) : strcmp(a->name, b->name);
}

/* Drops aliases and inner labels. Assembly often gives no size: such a function runs up to the
 * next, unless the table is known to leave functions out. */
static void
tidy_symbols(struct elf_file *file)
{
	struct elf_symbol *last = NULL;
	size_t kept = 0;

	array_sort(&file->symbols, compare_symbols);
	array_each (symbol, &file->symbols) {
		if (last && (symbol->address == last->address ||
			     symbol->address + MAX(symbol->size, 1) <= last->address + last->size))
			continue;
		if (last && last->size == 0 && !file->is_stripped)
			last->size = symbol->address - last->address;
		last = &file->symbols.items[kept++];
		*last = *symbol;
	}
	file->symbols.count = kept;
}

/* Adds the functions in a table of the file or of its debug file. False if there is no such table.
 */
static bool
read_table(struct elf_file *file, Elf *elf, uint32_t table_type)
{
	GElf_Shdr header = { 0 };
	Elf_Data *data = elf_getdata(find_section(elf, table_type, &header), NULL);
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		int type = GELF_ST_TYPE(symbol.st_info);

		if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF)
			continue;

		const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

		if (name && *name)
			array_push(&file->symbols,
				   (struct elf_symbol){ symbol.st_value, symbol.st_size, name,
							rank_alias(&symbol, name) });
	}
	return data;
}

void
elf_file_read_symbols(struct elf_file *file, const char *root)
{
	if (file->symbols.count > 0 || file->is_stripped || file->debug)
		return;
	if (!read_table(file, file->elf, SHT_SYMTAB)) {
		file->debug = file->build_id ? open_debug_file(file->build_id, root) : NULL;
		file->is_stripped = !file->debug || !read_table(file, file->debug->elf, SHT_SYMTAB);
	}
	if (file->is_stripped)
		read_table(file, file->elf, SHT_DYNSYM);
	tidy_symbols(file);
}

static const struct elf_symbol *
symbol_at_address(const struct elf_file *file, uint64_t address)
{
	const struct elf_symbol *symbols = file->symbols.items;
	size_t low = 0, high = file->symbols.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == 0 || address - symbols[low - 1].address >= symbols[low - 1].size)
		return NULL;
	return &symbols[low - 1];
}

const struct elf_symbol *
elf_file_symbol_at(const struct elf_file *file, uint64_t offset)
{
	array_each (segment, &file->segments)
		if (offset - segment->offset < segment->size)
			return symbol_at_address(file, offset - segment->offset + segment->address);
	return NULL;
}

#include "symbols/elf_file.h"

#include "base/buffer.h"
#include "io/regular.h"
#include "symbols/plt.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static size_t
round_up(size_t size, size_t unit)
{
	return (size + unit - 1) / unit * unit;
}

char *
build_id_in_notes(const uint8_t *notes, size_t size, size_t alignment)
{
	GElf_Nhdr note;

	for (size_t at = 0; at + sizeof(note) <= size;) {
		memcpy(&note, notes + at, sizeof(note));

		size_t name = at + sizeof(note), value = round_up(name + note.n_namesz, alignment);
		struct buffer hex = { 0 };

		at = round_up(value + note.n_descsz, alignment);
		if (value + note.n_descsz > size || note.n_type != NT_GNU_BUILD_ID ||
		    note.n_namesz != sizeof(ELF_NOTE_GNU) ||
		    memcmp(notes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) != 0)
			continue;
		for (size_t i = 0; i < note.n_descsz; i++)
			buffer_printf(&hex, "%02x", notes[value + i]);
		return buffer_take(&hex);
	}
	return NULL;
}

static void
read_build_id(struct elf_file *file, const GElf_Phdr *header)
{
	bool is_wide = header->p_align == 8;
	Elf_Data *notes =
		elf_getdata_rawchunk(file->elf, (int64_t) header->p_offset, header->p_filesz,
				     is_wide ? ELF_T_NHDR8 : ELF_T_NHDR);

	if (notes && !file->build_id)
		file->build_id = build_id_in_notes(notes->d_buf, notes->d_size, is_wide ? 8 : 4);
}

static void
read_segments(struct elf_file *file)
{
	GElf_Phdr header;

	file->base = UINT64_MAX;
	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++) {
		if (header.p_type == PT_NOTE)
			read_build_id(file, &header);
		if (header.p_type != PT_LOAD)
			continue;
		file->base = MIN(file->base, header.p_vaddr);
		if (header.p_flags & PF_X)
			array_push(&file->segments,
				   (struct elf_segment){ header.p_offset, header.p_vaddr,
							 header.p_filesz, header.p_align });
	}
}

/* Installers keep a file's time of writing, but not its time of birth. The time of its last change
 * of status is no use, since perf links to the files that it records. */
static void
read_status(struct elf_file *file)
{
	struct statx status = { 0 };

	statx(file->descriptor, "", AT_EMPTY_PATH, STATX_INO | STATX_MTIME | STATX_BTIME, &status);
	file->inode = status.stx_ino;
	file->changed = MAX(status.stx_mtime.tv_sec, status.stx_btime.tv_sec);
}

struct elf_file *
elf_file_open(const char *path, struct error *error)
{
	int descriptor = open_regular(path, error);

	if (descriptor < 0) {
		if (errno == ENOENT)
			(void) fail(error, "missing");
		return NULL;
	}

	struct elf_file *file = allocate(1, sizeof(*file));

	elf_version(EV_CURRENT);
	file->descriptor = descriptor;
	file->path = copy_string(path);
	file->elf = elf_begin(descriptor, ELF_C_READ, NULL);
	read_status(file);
	read_segments(file);
	if (elf_kind(file->elf) == ELF_K_ELF)
		return file;
	(void) fail(error, "not an ELF file");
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
		elf_names_close(&file->names);
		elf_names_close(&file->stub_names);
		free(file->build_id);
		free(file->path);
		free(file);
		file = debug;
	}
}

bool
elf_file_ends_code_at(const struct elf_file *file, uint64_t offset)
{
	array_each (segment, &file->segments)
		for (uint64_t page = 4 << 10; page <= CLAMP(segment->alignment, 4 << 10, 64 << 10);
		     page *= 4)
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

Elf_Scn *
elf_file_section(const struct elf_file *file, const char *name)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names = 0;

	elf_getshdrstrndx(file->elf, &names);
	while ((section = elf_nextscn(file->elf, section)) && gelf_getshdr(section, &header)) {
		const char *own = elf_strptr(file->elf, names, header.sh_name);

		if (own && strcmp(own, name) == 0 && header.sh_type != SHT_NOBITS)
			return section;
	}
	return NULL;
}

/* As perf does, prefers a name that is not weak, then a global one, then few underscores, then a
 * long one. A name kept only for old programs, such as cfree@GLIBC_2.2.5 for free, comes last. */
static uint32_t
rank_alias(int binding, const char *name)
{
	uint32_t order = binding == STB_GLOBAL ? 0 : binding == STB_WEAK ? 2 : 1;

	if (strchr(name, '@') && !strstr(name, "@@"))
		order = 3;
	return order << 24 | (uint32_t) (uint8_t) strspn(name, "_") << 16 |
	       (uint16_t) ~strlen(name);
}

static int
compare_symbols(const void *left, const void *right)
{
	const struct elf_symbol *a = left, *b = right;

	if (a->address != b->address)
		return COMPARE(a->address, b->address);
	return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(b->is_stub, a->is_stub);
}

/* Drops inner labels. Assembly often gives no size: such a function runs up to the next, unless the
 * table is known to leave functions out. Of aliases, the last has the size that counts. */
static void
tidy_symbols(struct elf_file *file)
{
	struct elf_symbol *last = NULL;
	size_t kept = 0;

	array_sort(&file->symbols, compare_symbols);
	array_each (symbol, &file->symbols) {
		if (last && compare_symbols(symbol, last) != 0) {
			if (symbol->address == last->address ||
			    symbol->address + MAX(symbol->size, 1) <= last->address + last->size)
				continue;
			if (last->size == 0 && !file->is_stripped)
				last->size = symbol->address - last->address;
		}
		last = &file->symbols.items[kept++];
		*last = *symbol;
	}
	file->symbols.count = kept;
}

/* False if `owner`, the file or its debug file, has no such table. libelf keeps what it reads for
 * as long as the handle, hence one of its own. */
static bool
visit_table(struct elf_file *file, const struct elf_file *owner, uint32_t table_type,
	    elf_symbol_visitor *visit, void *context)
{
	Elf *elf = elf_begin(owner->descriptor, ELF_C_READ, NULL);
	GElf_Shdr header = { 0 };
	Elf_Data *data = elf_getdata(find_section(elf, table_type, &header), NULL);
	bool is_found = data;
	GElf_Sym symbol;

	elf_names_open(&file->names, owner->descriptor, elf_getscn(elf, header.sh_link));
	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		int type = GELF_ST_TYPE(symbol.st_info);

		if ((type == STT_FUNC || type == STT_GNU_IFUNC) && symbol.st_shndx != SHN_UNDEF &&
		    symbol.st_name && symbol.st_name < file->names.size)
			visit(context,
			      (struct elf_symbol){ symbol.st_value, symbol.st_size, symbol.st_name,
						   GELF_ST_BIND(symbol.st_info), false });
	}
	elf_end(elf);
	return is_found;
}

void
elf_file_visit_symbols(struct elf_file *file, elf_symbol_visitor *visit, void *context)
{
	file->is_stripped =
		!visit_table(file, file, SHT_SYMTAB, visit, context) &&
		!(file->debug && visit_table(file, file->debug, SHT_SYMTAB, visit, context));
	if (file->is_stripped)
		visit_table(file, file, SHT_DYNSYM, visit, context);
}

static void
add_symbol(void *context, struct elf_symbol symbol)
{
	struct elf_file *file = context;

	array_push(&file->symbols, symbol);
}

void
elf_file_read_symbols(struct elf_file *file)
{
	if (file->symbols.count > 0 || file->is_stripped)
		return;
	add_plt_stubs(file);
	elf_file_visit_symbols(file, add_symbol, file);
	tidy_symbols(file);
}

const struct elf_symbol *
elf_file_symbol_at(const struct elf_file *file, uint64_t address)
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

char *
elf_file_symbol_name(struct elf_file *file, const struct elf_symbol *symbol)
{
	/* As objdump calls a function that is chosen at run time. */
	if (symbol->is_stub)
		return copy_string(symbol->name ? elf_name(&file->stub_names, symbol->name)
						: "*ABS*");

	const struct elf_symbol *aliases = file->symbols.items;
	uint32_t best_rank = UINT32_MAX;
	char *best = copy_string("");

	for (ptrdiff_t i = symbol - aliases; i >= 0 && aliases[i].address == symbol->address; i--) {
		const char *name = elf_name(&file->names, aliases[i].name);
		uint32_t rank = rank_alias(aliases[i].binding, name);

		if (!*name || rank > best_rank || (rank == best_rank && strcmp(name, best) >= 0))
			continue;
		free(best);
		best = copy_string(name);
		best_rank = rank;
	}
	return best;
}

uint64_t
elf_file_address(const struct elf_file *file, uint64_t offset)
{
	array_each (segment, &file->segments)
		if (offset - segment->offset < segment->size)
			return offset - segment->offset + segment->address;
	return 0;
}

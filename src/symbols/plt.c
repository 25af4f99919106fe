#include "symbols/plt.h"

#include "base/bytes.h"
#include "base/map.h"

#include <gelf.h>
#include <string.h>

enum {
	STUB_SIZE = 16,
	ARM64_HEADER_SIZE = 32,
	X86_JUMP_SIZE = 6,
};

/* What the dynamic linker will put in each slot of the offset table. */
struct slots {
	ARRAY(uint32_t) names;
	struct map places; /* From a slot's address to its place in `names`, plus one. */
};

static void
read_slots(struct slots *slots, struct elf_file *file, const char *name)
{
	Elf_Scn *section = elf_file_section(file, name);
	GElf_Shdr header, table;
	GElf_Rela entry;
	GElf_Sym symbol;

	if (!gelf_getshdr(section, &header) ||
	    !gelf_getshdr(elf_getscn(file->elf, header.sh_link), &table))
		return;

	/* libelf keeps what it reads for as long as the handle. */
	Elf *elf = elf_begin(file->descriptor, ELF_C_READ, NULL);
	Elf_Data *entries = elf_getdata(elf_getscn(elf, elf_ndxscn(section)), NULL);
	Elf_Data *symbols = elf_getdata(elf_getscn(elf, header.sh_link), NULL);

	if (file->stub_names.size == 0)
		elf_names_open(&file->stub_names, file->descriptor, elf_getscn(elf, table.sh_link));
	for (int i = 0; gelf_getrela(entries, i, &entry); i++) {
		int number = (int) GELF_R_SYM(entry.r_info);
		uint32_t callee =
			number && gelf_getsym(symbols, number, &symbol) ? symbol.st_name : 0;

		if (!callee && strcmp(name, ".rela.plt") != 0)
			continue;
		array_push(&slots->names, callee);
		map_put(&slots->places, entry.r_offset, slots->names.count);
	}
	elf_end(elf);
}

static void
add_stub(struct elf_file *file, uint64_t address, uint64_t size, uint32_t name)
{
	array_push(&file->symbols, (struct elf_symbol){ address, size, name, .is_stub = true });
}

/* Stubs need not be in the order of their slots, so each one's indirect jump is decoded. */
static void
add_x86_stubs(struct elf_file *file, const struct slots *slots, const char *name)
{
	Elf_Scn *section = elf_file_section(file, name);
	const Elf_Data *data = elf_getdata(section, NULL);
	GElf_Shdr header;

	if (!data || !data->d_buf || !gelf_getshdr(section, &header))
		return;

	size_t size = header.sh_entsize == 8 ? 8 : STUB_SIZE;
	const char *code = data->d_buf;

	for (size_t at = 0; at + size <= data->d_size; at += size) {
		const char *jump = memmem(code + at, size - 4, "\xff\x25", 2);

		if (!jump)
			continue;

		uint64_t next = header.sh_addr + (uint64_t) (jump - code) + X86_JUMP_SIZE;
		size_t place =
			map_get(&slots->places, next + (uint64_t) (int32_t) load_u32(jump + 2));

		if (place && place <= slots->names.count)
			add_stub(file, header.sh_addr + at, size, slots->names.items[place - 1]);
	}
}

static void
add_arm64_stubs(struct elf_file *file, const struct slots *slots)
{
	GElf_Shdr header;

	if (!gelf_getshdr(elf_file_section(file, ".plt"), &header) ||
	    header.sh_size != ARM64_HEADER_SIZE + slots->names.count * STUB_SIZE)
		return;
	for (size_t i = 0; i < slots->names.count; i++)
		add_stub(file, header.sh_addr + ARM64_HEADER_SIZE + i * STUB_SIZE, STUB_SIZE,
			 slots->names.items[i]);
}

void
add_plt_stubs(struct elf_file *file)
{
	struct slots slots = { 0 };
	GElf_Ehdr header = { 0 };

	gelf_getehdr(file->elf, &header);
	read_slots(&slots, file, ".rela.plt");
	if (header.e_machine == EM_AARCH64) {
		add_arm64_stubs(file, &slots);
	} else if (header.e_machine == EM_X86_64) {
		read_slots(&slots, file, ".rela.dyn");
		add_x86_stubs(file, &slots, ".plt");
		add_x86_stubs(file, &slots, ".plt.sec");
		add_x86_stubs(file, &slots, ".plt.got");
	}
	array_free(&slots.names);
	map_free(&slots.places);
}

/* Naming addresses, from a small library that the test writes and from the test program itself. */
#include "testing.h"

#include "base/buffer.h"
#include "symbols/demangle.h"
#include "symbols/elf_file.h"
#include "symbols/symbols.h"

#include <elf.h>
#include <link.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* The library's code is at this offset in the file, and linked for another address. */
enum {
	CODE = 0x1000,
	LINKED = 0x403000,
	CODE_SIZE = 0x1800,
	CODE_END = 0x3000,
};

static const struct {
	const char *name;
	uint64_t start, size;
	int binding, type;
} planted[] = {
	{ "_ZN4shop5Order5totalEv", 0x100, 0x40, STB_GLOBAL, STT_FUNC },
	{ "inner_label", 0x110, 0, STB_LOCAL, STT_FUNC },
	{ "__pay", 0x200, 0x10, STB_GLOBAL, STT_FUNC },
	{ "pay", 0x200, 0x10, STB_GLOBAL, STT_FUNC },
	{ "a_weak_pay", 0x200, 0x10, STB_WEAK, STT_FUNC },
	{ "old_pay@SHOP_1", 0x200, 0x10, STB_GLOBAL, STT_FUNC },
	{ "assembly", 0x300, 0, STB_GLOBAL, STT_FUNC },
	{ "last", 0x400, 0x10, STB_LOCAL, STT_FUNC },
	{ "table", 0x500, 0x10, STB_GLOBAL, STT_OBJECT },
};

struct image {
	Elf64_Ehdr header;
	Elf64_Phdr segments[2];
	Elf64_Nhdr note;
	char note_name[4];
	uint8_t build_id[8];
	Elf64_Sym symbols[COUNT_OF(planted)];
	char names[256];
	Elf64_Shdr sections[3];
};

static char root[] = "/tmp/trawl-symbols-XXXXXX";
static char library[64];

static void
write_library(uint32_t table_type, size_t size)
{
	struct image image = {
		.header = { .e_ident = { 0x7f, 'E', 'L', 'F', ELFCLASS64,
					 BYTE_ORDER == BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB, 1 },
			    .e_type = ET_DYN,
			    .e_version = EV_CURRENT,
			    .e_phoff = offsetof(struct image, segments),
			    .e_shoff = offsetof(struct image, sections),
			    .e_phentsize = sizeof(Elf64_Phdr),
			    .e_phnum = 2,
			    .e_shentsize = sizeof(Elf64_Shdr),
			    .e_shnum = 3 },
		.segments = { { PT_LOAD, PF_X, CODE, LINKED, 0, CODE_SIZE, CODE_SIZE, 0x4000 },
			      { PT_NOTE, PF_R, offsetof(struct image, note), 0, 0, 24, 24, 4 } },
		.note = { 4, 8, NT_GNU_BUILD_ID },
		.note_name = "GNU",
		.build_id = { 0x01, 0x23, 0x45, 0x67, 0x89, 0xab, 0xcd, 0xef },
		.sections[1] = { .sh_type = table_type,
				 .sh_offset = offsetof(struct image, symbols),
				 .sh_size = sizeof(image.symbols),
				 .sh_link = 2 },
		.sections[2] = { .sh_type = SHT_STRTAB,
				 .sh_offset = offsetof(struct image, names),
				 .sh_size = sizeof(image.names) },
	};
	FILE *file = fopen(library, "w");
	size_t used = 1;

	for (size_t i = 0; i < COUNT_OF(planted); i++) {
		image.symbols[i] = (Elf64_Sym){
			.st_name = (uint32_t) used,
			.st_info = ELF64_ST_INFO(planted[i].binding, planted[i].type),
			.st_shndx = 1,
			.st_value = LINKED + planted[i].start,
			.st_size = planted[i].size,
		};
		memcpy(image.names + used, planted[i].name, strlen(planted[i].name));
		used += strlen(planted[i].name) + 1;
	}
	assert_non_null(file);
	assert_int_equal(fwrite(&image, 1, size, file), size);
	assert_int_equal(fclose(file), 0);
}

/* A part with one address in one binary. */
static struct part *
part_at(const char *path, uint64_t offset, uint64_t code_end)
{
	struct part *part = part_new();
	string_id id = strings_add(&part->strings, path);

	array_push(&part->binaries, (struct binary){ .path = id, .code_end = code_end });
	part_address_frame(part, (struct address){ .value = offset, .library = id });
	return part;
}

static function_id
function_of(const struct part *part, size_t symbol)
{
	return part->stacks.frames.items[part->symbols.items[symbol].frame].function;
}

static const char *
first_name(const struct part *part)
{
	return strings_text(&part->strings,
			    part->stacks.functions.items[function_of(part, 0)].name);
}

/* Frees the part. `notice` is some of the only notice, or NULL if there must be none. */
static void
expect(struct part *part, const char *symfs, const char *name, const char *notice)
{
	name_addresses(&part, 1, (struct symbol_options){ .symfs = symfs }, part, NULL);
	assert_int_equal(part->symbols.count, 1);
	assert_string_equal(first_name(part), name);
	assert_int_equal(part->notices.count, notice != NULL);
	assert_int_equal(part->lacks_names, notice != NULL);
	assert_true(!notice || strstr(part->notices.items[0], notice));
	assert_int_equal(part->integrity, TRACE_WHOLE);
	part_free(part);
}

static struct part *
in_library(uint64_t start)
{
	return part_at("/shop.so", CODE + start, CODE_END);
}

TEST(sizes_and_aliases)
{
	write_library(SHT_SYMTAB, sizeof(struct image));
	expect(in_library(0x0ff), root, "shop.so", NULL);
	expect(in_library(0x100), root, "shop::Order::total", NULL);
	expect(in_library(0x13f), root, "shop::Order::total", NULL);
	expect(in_library(0x140), root, "shop.so", NULL);
	expect(in_library(0x208), root, "pay", NULL);
	expect(in_library(0x3ff), root, "assembly", NULL);
	expect(in_library(0x500), root, "shop.so", NULL);
	expect(in_library(CODE_SIZE), root, "shop.so", NULL);

	write_library(SHT_DYNSYM, sizeof(struct image));
	expect(in_library(0x208), root, "pay", NULL);
	expect(in_library(0x3ff), root, "shop.so", "shop.so (stripped)");
}

static struct part *
with_build_id(const char *id)
{
	struct part *part = in_library(0x200);

	array_push(&part->build_ids, (struct property){ strings_add(&part->strings, "/shop.so"),
							strings_add(&part->strings, id) });
	return part;
}

static struct part *
with_distance(uint64_t distance)
{
	struct part *part = in_library(0x200);

	array_push(&part->landmarks,
		   (struct landmark){ strings_add(&part->strings, "pay"), 0x7000 });
	array_push(&part->landmarks,
		   (struct landmark){ strings_add(&part->strings, "last"), 0x7000 + distance });
	return part;
}

TEST(other_builds_are_refused)
{
	write_library(SHT_SYMTAB, sizeof(struct image));
	expect(with_build_id("0123456789ABCDEF"), root, "pay", NULL);
	expect(with_build_id("0123456789abcdee"), root, "shop.so", "recorded 0123456789abcdee");
	expect(part_at("/shop.so", CODE + 0x200, CODE_END - 0x1000), root, "shop.so", "its size");
	/* It can be loaded into pages of 16 KiB, but no larger. */
	expect(part_at("/shop.so", CODE + 0x200, 0x4000), root, "pay", NULL);
	expect(part_at("/shop.so", CODE + 0x200, 0x10000), root, "shop.so", "its size");
	expect(with_distance(0x200), root, "pay", NULL);
	expect(with_distance(0x240), root, "shop.so", "its symbols");
}

TEST(debug_file)
{
	static const char *const steps[] = { "usr", "lib", "debug", ".build-id", "01" };
	struct buffer path = { 0 };

	buffer_add(&path, root);
	for (size_t i = 0; i < COUNT_OF(steps); i++) {
		buffer_printf(&path, "/%s", steps[i]);
		assert_int_equal(mkdir(path.bytes, 0700), 0);
	}
	buffer_add(&path, "/23456789abcdef.debug");
	write_library(SHT_SYMTAB, sizeof(struct image));
	assert_int_equal(rename(library, path.bytes), 0);
	write_library(SHT_NULL, sizeof(struct image));
	expect(in_library(0x400), root, "last", NULL);
	while (path.size > strlen(root)) {
		assert_int_equal(remove(path.bytes), 0);
		buffer_truncate(&path, (size_t) (strrchr(path.bytes, '/') - path.bytes));
	}
	expect(in_library(0x400), root, "shop.so", "(stripped)");
	buffer_free(&path);
}

TEST(parts_are_judged_apart)
{
	struct part *parts[] = { with_distance(0x240), with_distance(0x200), with_distance(0x280) };

	write_library(SHT_SYMTAB, sizeof(struct image));
	name_addresses(parts, 3, (struct symbol_options){ .symfs = root }, parts[0], NULL);
	assert_int_equal(parts[0]->notices.count, 1);
	for (size_t i = 0; i < 3; i++) {
		assert_string_equal(first_name(parts[i]), i == 1 ? "pay" : "shop.so");
		part_free(parts[i]);
	}
}

TEST(unusable_files)
{
	expect(part_at("/absent.so", 1, 0), root, "absent.so", "/absent.so (missing)");
	expect(part_at("[vdso]", 1, 0), root, "[vdso]", NULL);
	write_library(SHT_SYMTAB, 3);
	expect(in_library(0x200), root, "shop.so", "not an ELF");
	for (size_t size = 0; size < sizeof(struct image); size += 7) {
		write_library(SHT_SYMTAB, size);
		expect(in_library(0x200), root, "shop.so", "--symfs");
	}
	assert_int_equal(unlink(library) + mkfifo(library, 0600), 0);
	expect(in_library(0x200), root, "shop.so", "not a regular file");
	assert_int_equal(unlink(library), 0);
}

TEST(a_missing_file_is_one_function)
{
	struct part *part = part_at("/absent.so", 1, 0);

	part_address_frame(part,
			   (struct address){ .value = 2, .library = part->binaries.items[0].path });
	part_address_frame(part, (struct address){ .value = 3 });
	name_addresses(&part, 1, (struct symbol_options){ .symfs = root }, part, NULL);
	assert_int_equal(part->symbols.count, 2);
	assert_int_equal(function_of(part, 0), function_of(part, 1));
	assert_int_equal(part->stacks.functions.items[function_of(part, 0)].flags,
			 FUNCTION_UNNAMED);
	part_free(part);
}

/* A libc of another build was once taken because its code was of the same size. */
TEST(a_size_is_no_proof_beside_a_wrong_file)
{
	write_library(SHT_SYMTAB, sizeof(struct image));
	expect(part_at(library, CODE + 0x200, CODE_END), NULL, "pay", NULL);

	struct part *part = part_at(library, CODE + 0x200, CODE_END);

	array_push(&part->binaries,
		   (struct binary){ .path = strings_add(&part->strings, "/absent/node") });
	expect(part, NULL, "shop.so", "node is not the recorded one");
}

TEST(a_sample_between_functions_refutes_a_size)
{
	write_library(SHT_SYMTAB, sizeof(struct image));
	assert_int_equal(truncate(library, CODE_END), 0);
	for (int has_id = 0; has_id <= 1; has_id++) {
		struct part *part = has_id ? with_build_id("0123456789abcdef") : in_library(0x200);

		part_address_frame(part, (struct address){ .value = CODE + 0x1f8,
							   .library = part->binaries.items->path });
		name_addresses(&part, 1, (struct symbol_options){ .symfs = root }, part, NULL);
		assert_string_equal(first_name(part), has_id ? "pay" : "shop.so");
		part_free(part);
	}
}

/* Writes a file under the root, with its directories. With no text, removes them again. */
static void
plant(const char *path, const char *text)
{
	char *whole = format_string("%s%s", root, path), *start = whole + strlen(root), *slash;

	for (slash = start; text && (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(whole, 0700);
	}
	if (text) {
		FILE *file = fopen(whole, "w");

		assert_non_null(file);
		fputs(text, file);
		assert_int_equal(fclose(file), 0);
	}
	for (; !text && (slash = strrchr(start, '/')); *slash = '\0')
		assert_int_equal(remove(whole), 0);
	free(whole);
}

static struct part *
in_generated_code(uint64_t address, int32_t inner_process)
{
	struct part *part = part_at("/tmp/perf-4200.map", address, 0);

	part->binaries.items[0].kind = BINARY_JIT;
	part->binaries.items[0].inner_process = inner_process;
	part->host = strings_add(&part->strings, "another.invalid");
	return part;
}

TEST(generated_code)
{
	plant("/tmp/perf-7.map", "1000 100 JS:~old a.js:1\nnoise\n1080 10 JS:*new a.js:9\r\n2000");
	expect(in_generated_code(0x107f, 7), root, "JS:~old a.js:1", NULL);
	expect(in_generated_code(0x1080, 7), root, "JS:*new a.js:9", NULL);
	expect(in_generated_code(0x1090, 7), root, "JS:~old a.js:1", NULL);
	expect(in_generated_code(0x1100, 7), root, "perf-4200.map", NULL);
	expect(in_generated_code(0x1000, 8), root, "perf-4200.map", "recorded on another.invalid");
	plant("/tmp/perf-7.map", NULL);
}

static struct part *
in_kernel(const char *id, uint64_t text, uint64_t distance)
{
	struct part *part = part_at("[kernel.kallsyms]", text + distance, 0);
	struct binary *binary = part->binaries.items;

	binary->kind = BINARY_KERNEL;
	binary->kernel_text = text;
	array_push(&part->build_ids,
		   (struct property){ binary->path, strings_add(&part->strings, id) });
	return part;
}

TEST(kernel)
{
	static const char path[] = "/.debug/.build-id/ab/cd/kallsyms";

	setenv("HOME", root, 1);
	plant(path, "81000000 T _text\n81000200 t schedule\n81000100 T do_read\n"
		    "81000300 D jiffies\n82000000 t send\t[net]\n");
	expect(in_kernel("abcd", 0x81000000, 0x1ff), NULL, "do_read", NULL);
	expect(in_kernel("abcd", 0x81000000, 0x300), NULL, "[kernel.kallsyms]", NULL);
	expect(in_kernel("abcd", 0x81000000, 0x1000010), NULL, "send", NULL);
	/* Another boot, and another kernel. */
	expect(in_kernel("abcd", 0x95000000, 0x200), NULL, "schedule", NULL);
	expect(in_kernel("abcd", 0x95000000, 0x1000010), NULL, "[kernel.kallsyms]", NULL);
	expect(in_kernel("abce", 0x81000000, 0x200), NULL, "[kernel.kallsyms]", NULL);
	plant(path, NULL);
}

/* Turns an address in the program, which is the first object, into an offset in its file. */
static int
find_offset(struct dl_phdr_info *program, UNUSED size_t size, void *context)
{
	uint64_t *value = context, linked = *value - program->dlpi_addr;

	for (int i = 0; i < program->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &program->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD && linked - segment->p_vaddr < segment->p_filesz)
			*value = linked - segment->p_vaddr + segment->p_offset;
	}
	return 1;
}

TEST(this_program)
{
	uint64_t value = (uintptr_t) name_addresses + 1;

	dl_iterate_phdr(find_offset, &value);
	expect(part_at("/proc/self/exe", value, 0), NULL, "name_addresses", NULL);
}

static __attribute__((noinline)) void
note_call(uint64_t *address)
{
	*address = (uintptr_t) __builtin_return_address(0) - 1;
}

static inline __attribute__((always_inline)) uint32_t
inlined_caller(uint64_t *address)
{
	return note_call(address), __LINE__;
}

TEST(source_lines)
{
	struct error error;
	struct elf_file *self = elf_file_open("/proc/self/exe", &error);
	bool has_dwarf = elf_file_section(self, ".debug_info");
	uint64_t value;
	const uint32_t lines[] = { __LINE__, inlined_caller(&value) };

	elf_file_close(self);
	if (!has_dwarf)
		skip();
	dl_iterate_phdr(find_offset, &value);

	struct part *part = part_at("/proc/self/exe", value, 0);

	name_addresses(&part, 1, (struct symbol_options){ 0 }, part, NULL);
	assert_int_equal(part->symbols.count, COUNT_OF(lines));
	for (size_t i = 0; i < COUNT_OF(lines); i++) {
		struct frame frame = part->stacks.frames.items[part->symbols.items[i].frame];

		assert_int_equal(frame.line, lines[i]);
		assert_non_null(strstr(strings_text(&part->strings, frame.file), "symbols_test.c"));
	}
	part_free(part);
}

static struct part *
of_run(const char *run, int64_t written)
{
	struct part *part = part_new();

	part->run = strings_add(&part->strings, run);
	part->process = getpid();
	part->written = written;
	part_address_frame(part, (struct address){ .value = (uintptr_t) name_addresses + 1 });
	return part;
}

static void
expect_no_symbols(struct part *part)
{
	name_addresses(&part, 1, (struct symbol_options){ 0 }, part, NULL);
	assert_int_equal(part->symbols.count, 0);
	part_free(part);
}

/* A process is the recorded one if it writes in the run's directory and is old enough. */
TEST(live_process)
{
	FILE *segment = fopen(library, "w");
	int64_t now = time(NULL) + 2;

	assert_non_null(segment);
	expect(of_run(strrchr(root, '/') + 1, now), NULL, "name_addresses", NULL);
	expect_no_symbols(of_run("another-run", now));
	expect_no_symbols(of_run(strrchr(root, '/') + 1, now - 3600));
	assert_int_equal(fclose(segment), 0);
}

TEST(demangling)
{
	static const char *const names[][2] = {
		{ "main", "main" },
		{ "memcpy@@GLIBC_2.14", "memcpy" },
		{ "_ZN9cut", "_ZN9cut" },
		{ "_ZN4shop3sumIiEET_S1_.cold", "shop::sum<int>" },
		{ "_ZN4shop6faults4rank17h0123456789abcdefE", "shop::faults::rank" },
		{ "_RNvNtCs1234_4shop6faults4rank", "shop::faults::rank" },
	};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		char *name = demangle(names[i][0]);

		assert_string_equal(name, names[i][1]);
		free(name);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sizes_and_aliases),
		cmocka_unit_test(other_builds_are_refused),
		cmocka_unit_test(debug_file),
		cmocka_unit_test(parts_are_judged_apart),
		cmocka_unit_test(unusable_files),
		cmocka_unit_test(a_missing_file_is_one_function),
		cmocka_unit_test(a_size_is_no_proof_beside_a_wrong_file),
		cmocka_unit_test(a_sample_between_functions_refutes_a_size),
		cmocka_unit_test(generated_code),
		cmocka_unit_test(kernel),
		cmocka_unit_test(this_program),
		cmocka_unit_test(source_lines),
		cmocka_unit_test(live_process),
		cmocka_unit_test(demangling),
	};

	if (!mkdtemp(root))
		return 99;
	snprintf(library, sizeof(library), "%s/shop.so", root);

	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	unlink(library);
	rmdir(root);
	return failures;
}

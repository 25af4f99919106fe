#include "symbols/locate.h"

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/text.h"

#include <elfutils/libdwelf.h>
#include <string.h>
#include <strings.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <zlib.h>

#define DELETED " (deleted)"

/* How a path was come by, which decides how much a file without a build id must show. */
enum source {
	SOURCE_USER,     /* --symfs: a copy, so only its contents can tell. */
	SOURCE_RECORDED, /* Nothing may speak against it. */
	SOURCE_GUESSED,  /* It must be proven. */
};

struct search {
	const struct identity *identity;
	struct elf_file *found;
	struct error why; /* Of the first path that failed. */
	bool has_error;
};

static bool
is_given(const char *text)
{
	return text && *text;
}

bool
is_same_build(const char *recorded, const char *found)
{
	size_t size = found ? strlen(found) : 0;

	return size > 0 && recorded && strncasecmp(recorded, found, size) == 0 &&
	       recorded[size + strspn(recorded + size, "0")] == '\0';
}

bool
is_other_host(const char *host)
{
	struct utsname own;

	return is_given(host) && (uname(&own) != 0 || strcmp(host, own.nodename) != 0);
}

char *
cached_path(const char *build_id, const char *name)
{
	const char *home = getenv("HOME");

	if (build_id[strspn(build_id, "0123456789abcdefABCDEF")])
		return copy_string("");
	return format_string("%s/.debug/.build-id/%.2s/%s/%s", home ? home : "", build_id,
			     build_id + strnlen(build_id, 2), name);
}

bool
is_proven(const struct elf_file *file, const struct identity *identity)
{
	return is_given(identity->build_id) || (identity->inode && identity->inode == file->inode);
}

/* Devices are not compared: an overlay file system gives stat() and the kernel different ones. */
static bool
fits(const struct elf_file *file, const struct identity *identity, enum source source,
     struct error *error)
{
	if (file->segments.count == 0)
		return fail(error, "not an ELF program or library");
	if (is_given(identity->build_id))
		return is_same_build(identity->build_id, file->build_id) ||
		       fail(error, "a different build from the recorded %s", identity->build_id);
	if (identity->code_end && !elf_file_ends_code_at(file, identity->code_end))
		return fail(error, "a different build, by its size");
	if (source == SOURCE_USER)
		return true;
	if (identity->written && file->changed > identity->written)
		return fail(error, "newer than the recording");
	if (is_proven(file, identity))
		return true;
	if (is_other_host(identity->host))
		return fail(error, "recorded on %s", identity->host);
	return (!identity->inode && source == SOURCE_RECORDED) ||
	       fail(error, "not the file that was mapped");
}

/* Frees the path. */
static void
try_path(struct search *search, char *path, enum source source)
{
	struct error why;
	struct elf_file *file = search->found ? NULL : elf_file_open(path, &why);

	free(path);
	if (search->found)
		return;
	if (file && fits(file, search->identity, source, &why)) {
		search->found = file;
		return;
	}
	if (!search->has_error)
		search->why = why;
	search->has_error = true;
	elf_file_close(file);
}

/* The kernel gives every process the same vdso, whose section headers come last. */
static void
try_own_vdso(struct search *search)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const Elf64_Ehdr *image = (const void *) getauxval(AT_SYSINFO_EHDR);

	if (!image || image->e_ident[EI_CLASS] != ELFCLASS64)
		return;

	size_t size = image->e_shoff + (size_t) image->e_shnum * image->e_shentsize;
	int copy = memfd_create("vdso", MFD_CLOEXEC);

	if (copy < 0)
		return;
	if (write(copy, image, size) == (ssize_t) size)
		try_path(search, format_string("/proc/self/fd/%d", copy), SOURCE_GUESSED);
	close(copy);
}

static void
try_file(struct search *search, const char *symfs)
{
	const char *path = search->identity->path;
	bool is_deleted = ends_with(path, DELETED);
	int size = (int) (strlen(path) - (is_deleted ? strlen(DELETED) : 0));
	int process = search->identity->process;

	if (is_given(symfs))
		try_path(search, format_string("%s%.*s", symfs, size, path), SOURCE_USER);
	try_path(search, format_string("%.*s", size, path),
		 is_deleted || is_given(symfs) ? SOURCE_GUESSED : SOURCE_RECORDED);
	if (process <= 0)
		return;
	try_path(search, format_string("/proc/%d/root%.*s", process, size, path), SOURCE_GUESSED);
	/* This reaches a program that has been replaced, for as long as it runs. */
	try_path(search, format_string("/proc/%d/exe", process), SOURCE_GUESSED);
}

struct elf_file *
locate_binary(const struct identity *identity, const char *symfs, struct error *error)
{
	struct search search = { .identity = identity };
	bool is_vdso = strcmp(identity->path, "[vdso]") == 0;

	(void) fail(&search.why, "no file");
	if (identity->path[0] == '/')
		try_file(&search, symfs);
	if (is_given(identity->build_id)) {
		try_path(&search, cached_path(identity->build_id, is_vdso ? "vdso" : "elf"),
			 SOURCE_GUESSED);
		if (is_vdso)
			try_own_vdso(&search);
	}
	if (!search.found)
		*error = search.why;
	return search.found;
}

static uint32_t
checksum(const struct elf_file *file)
{
	uint8_t block[1 << 16];
	uLong sum = 0;
	ssize_t size;

	for (off_t at = 0; (size = pread(file->descriptor, block, sizeof(block), at)) > 0;
	     at += size)
		sum = crc32(sum, block, (uInt) size);
	return (uint32_t) sum;
}

/* Frees the path. `sum` serves a file that has no build id. */
static void
try_debug_path(struct elf_file *file, char *path, uint32_t sum)
{
	struct error ignored;
	struct elf_file *debug = file->debug ? NULL : elf_file_open(path, &ignored);

	free(path);
	if (debug && debug->inode != file->inode &&
	    (file->build_id ? is_same_build(file->build_id, debug->build_id)
			    : checksum(debug) == sum))
		file->debug = debug;
	else
		elf_file_close(debug);
}

/* The link is a file name and, in its last four bytes, a checksum. */
static void
follow_debug_link(struct elf_file *file, const char *root)
{
	const Elf_Data *link = elf_getdata(elf_file_section(file, ".gnu_debuglink"), NULL);

	if (!link || link->d_size < 8 || !memchr(link->d_buf, '\0', link->d_size))
		return;

	const char *name = link->d_buf, *path = file->path;
	const char *within = starts_with(path, root) ? path + strlen(root) : path;
	uint32_t sum = load_u32(name + link->d_size - 4);
	int size = (int) (base_name(path) - path);

	try_debug_path(file, format_string("%.*s%s", size, path, name), sum);
	try_debug_path(file, format_string("%.*s.debug/%s", size, path, name), sum);
	try_debug_path(file,
		       format_string("%s/usr/lib/debug%.*s%s", root,
				     (int) (base_name(within) - within), within, name),
		       sum);
}

static void
try_debug_root(struct elf_file *file, const char *root)
{
	const char *id = file->build_id;

	if (id)
		try_debug_path(file,
			       format_string("%s/usr/lib/debug/.build-id/%.2s/%s.debug", root, id,
					     id + strnlen(id, 2)),
			       0);
	follow_debug_link(file, root);
}

void
locate_debug_file(struct elf_file *file, const char *symfs)
{
	if (file->debug || elf_file_section(file, ".debug_info"))
		return;

	const char *inside =
		starts_with(file->path, "/proc/") ? strstr(file->path, "/root/") : NULL;

	if (is_given(symfs))
		try_debug_root(file, symfs);
	if (inside) {
		char *root =
			copy_bytes(file->path, (size_t) (inside - file->path) + strlen("/root"));

		try_debug_root(file, root);
		free(root);
	}
	try_debug_root(file, "");
	if (file->build_id) {
		try_debug_path(file, cached_path(file->build_id, "debug"), 0);
		try_debug_path(file, cached_path(file->build_id, "elf"), 0);
	}
}

/* Frees the path. Such a file has no segments, so its id is in a section. */
static void
try_shared_path(struct elf_file **found, char *path, const uint8_t *id, size_t size)
{
	struct error ignored;
	struct elf_file *file = *found ? NULL : elf_file_open(path, &ignored);
	const void *own;

	free(path);
	if (file && dwelf_elf_gnu_build_id(file->elf, &own) == (ssize_t) size &&
	    memcmp(own, id, size) == 0)
		*found = file;
	else
		elf_file_close(file);
}

/* The link is a path and then a build id. */
struct elf_file *
locate_shared_debug_file(const struct elf_file *file, const char *symfs)
{
	const Elf_Data *link = elf_getdata(elf_file_section(file, ".gnu_debugaltlink"), NULL);
	const char *name = link ? link->d_buf : NULL, *own = file->path;
	size_t length = name ? strnlen(name, link->d_size) + 1 : 0;
	struct elf_file *found = NULL;

	if (!name || length >= link->d_size)
		return NULL;

	const uint8_t *id = (const uint8_t *) name + length;
	const char *debug_root = strstr(own, "/usr/lib/debug/");
	size_t size = link->d_size - length;

	if (is_given(symfs))
		try_shared_path(&found, format_string("%s%s", symfs, name), id, size);
	try_shared_path(
		&found,
		format_string("%.*s%s", (int) (debug_root ? debug_root - own : 0), own, name), id,
		size);
	try_shared_path(&found, format_string("%.*s%s", (int) (base_name(own) - own), own, name),
			id, size);
	return found;
}

#include "analysis/names.h"

#include "base/text.h"

#include <ctype.h>

#define OPENERS "<([{"
#define REGEXP_PREFIX "RegExp: "

enum {
	LONGEST_REGEXP_NAME = 32
};

static const char libc_functions[] =
	"accept accept4 brk calloc clock_gettime clock_nanosleep clone clone3 close connect "
	"epoll_ctl epoll_pwait epoll_wait fcntl fdatasync flock fork free fstat fsync "
	"getaddrinfo getrandom gettimeofday ioctl madvise malloc memchr memcmp memcpy memmove "
	"memset mmap mmap64 mprotect munmap nanosleep open open64 openat poll ppoll pread "
	"pread64 pwrite pwrite64 read readv realloc recv recvfrom recvmsg sched_yield select "
	"send sendfile sendmsg sendto sleep socket stat statx strchr strcmp strcpy strlen "
	"strncmp syscall usleep waitpid write writev pthread_* sem_wait start_thread";

/* The last two parts of a path seen so far. */
struct tail {
	struct piece owner, function;
};

static void
push(struct tail *tail, struct piece part)
{
	if (part.size > 0)
		*tail = (struct tail){ tail->function, part };
}

static struct piece
piece_until(const char *text, const char *stops)
{
	return (struct piece){ text, strcspn(text, stops) };
}

bool
is_listed(const char *words, struct piece piece)
{
	/* Only a word with the right initial is worth measuring. */
	for (const char *word = words; piece.size > 0 && (word = strchr(word, *piece.text));
	     word++) {
		size_t size;
		bool is_prefix;

		if (*word == ' ' || (word > words && word[-1] != ' '))
			continue;
		size = strcspn(word, " ");
		is_prefix = word[size - 1] == '*';
		if ((is_prefix ? piece.size >= size - 1 : piece.size == size) &&
		    memcmp(word, piece.text, size - is_prefix) == 0)
			return true;
	}
	return false;
}

/* Steps over one character, or over a bracket and all that it encloses. */
static const char *
step(const char *at)
{
	size_t depth = 0;

	do {
		if (at[0] == '-' && at[1] == '>')
			at++;
		else if (*at == '<' || *at == '(' || *at == '[' || *at == '{')
			depth++;
		else if (depth > 0 && (*at == '>' || *at == ')' || *at == ']' || *at == '}'))
			depth--;
		at++;
	} while (*at && depth > 0);
	return at;
}

/* What follows `word` before the bracket that `at` is in closes, or NULL. */
static const char *
after_word(const char *at, const char *word)
{
	for (; *at && *at != '>'; at = step(at))
		if (*at == *word && starts_with(at, word))
			return at + strlen(word);
	return NULL;
}

static const char *
skip_type_prefixes(const char *type)
{
	static const char *const prefixes[] = { "&", "*", "mut ", "const ", "dyn " };

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		while (*type == *prefixes[i] && starts_with(type, prefixes[i]))
			type += strlen(prefixes[i]);
	return type;
}

/* "B" of "&a::B<T>". */
static struct piece
type_name(const char *type)
{
	struct piece path = piece_until(skip_type_prefixes(type), OPENERS "> ,");
	const char *colon = memrchr(path.text, ':', path.size);

	return colon ? (struct piece){ colon + 1, path.size - (size_t) (colon + 1 - path.text) }
		     : path;
}

/* Names the inside of "<Type as Trait>" or "<impl Trait for Type>" by its type, unless that is a
 * mere parameter such as T. */
static struct piece
implementor(const char *inside)
{
	const char *type = inside, *trait = after_word(inside, " as ");
	struct piece name;

	if (starts_with(inside, "impl ")) {
		type = after_word(inside, " for ");
		trait = type ? inside + strlen("impl ") : NULL;
		type = type ? type : inside + strlen("impl ");
	}
	name = type_name(type);
	if (name.size == 0 ||
	    (name.text == skip_type_prefixes(type) && isupper((unsigned char) *name.text)))
		return trait ? type_name(trait) : name;
	return name;
}

/* "operator()", "operator<<" or "operator new[]", or nothing if `at` is no operator. */
static struct piece
operator_name(const char *at)
{
	size_t size = strlen("operator");

	if (!starts_with(at, "operator") || !at[size] || isalnum((unsigned char) at[size]) ||
	    strchr("_:", at[size]))
		return (struct piece){ at, 0 };
	if (at[size] == ' ')
		return piece_until(at, "(<");
	if (at[size] == '(' || at[size] == '[')
		return (struct piece){ at, strnlen(at, size + 2) };
	return (struct piece){ at, size + strspn(at + size, "+-*/%^&|~!=<>,") };
}

static bool
is_symbol_hash(struct piece word)
{
	return word.size == 17 && word.text[0] == 'h' &&
	       strspn(word.text + 1, "0123456789abcdef") == 16;
}

/* Rust and C++: "ret a::B<T>::f(int) const". */
static struct tail
scoped_tail(const char *name)
{
	struct tail tail = { 0 };

	for (const char *at = name; *at;) {
		struct piece word = operator_name(at);

		if (word.size == 0)
			word = piece_until(at, OPENERS ": ;");
		if (word.size == 0) {
			if (*at == '<' && (at == name || starts_with(at, "<impl ")))
				push(&tail, implementor(at + 1));
			at = step(at);
			continue;
		}
		if (!is_listed("const volatile noexcept & &&", word) && !is_symbol_hash(word)) {
			/* All before a blank was the return type. */
			if (at > name && at[-1] == ' ')
				tail = (struct tail){ 0 };
			push(&tail, word);
		}
		at += word.size;
	}
	return tail;
}

/* Whether a dotted part is only a closure's number, or a mark that the compiler left. */
static bool
is_filler(struct piece part)
{
	while (part.size > 0 && isdigit((unsigned char) part.text[part.size - 1]))
		part.size--;
	return part.size == 0 || is_listed("func gowrap deferwrap prototype part constprop isra "
					   "cold llvm lto_priv",
					   part);
}

/* Go, Java and JavaScript: "net/http.(*conn).serve.func1", "java.util.HashMap.get(Object)". */
static struct tail
dotted_tail(const char *name)
{
	struct tail tail = { 0 };

	for (const char *at = name; *at;) {
		struct piece part = piece_until(at, "./([)*");

		if (part.size > 0) {
			if (at == name || !is_filler(part))
				push(&tail, part);
			else if (starts_with(at, "func") && tail.function.size > 0 &&
				 at == tail.function.text + tail.function.size + 1)
				tail.function.size +=
					1 + part.size; /* Or it looks like recursion. */
			at += part.size;
		} else if (*at == '/' && !isdigit((unsigned char) at[1])) {
			tail = (struct tail){ 0 };
			at++;
		} else {
			at = *at == '(' && at > name && at[-1] == '.' ? at + 1 : step(at);
		}
	}
	return tail;
}

/* The public name behind "__GI___libc_write", "__poll" or "__memcpy_avx_unaligned". */
static struct piece
without_alias(struct piece name)
{
	const char *at = name.text, *end = name.text + name.size;
	bool internal = starts_with(at, "__GI_");
	struct piece bare, stem;

	if (!starts_with(at, "__") || starts_with(at, "__libc_start"))
		return name;
	at += internal ? strlen("__GI_") : 0;
	at += strspn(at, "_");
	if (starts_with(at, "libc_")) {
		at += strlen("libc_");
		internal = true;
	}
	if (at >= end)
		return name;
	bare = (struct piece){ at, (size_t) (end - at) };
	stem = piece_until(at, "_");
	if (is_listed("mem* str*", stem) && stem.size < bare.size &&
	    is_listed("sse* ssse* avx* evex* erms", piece_until(at + stem.size + 1, "_")))
		return stem;
	return internal || is_listed(libc_functions, bare) ? bare : name;
}

bool
is_libc_name(const char *name)
{
	struct piece whole = piece_until(name, "@"), bare = without_alias(whole);

	return bare.size < whole.size || is_listed(libc_functions, bare) ||
	       is_listed("__libc_* __lll_* __futex_* __nptl_* __vdso_* _int_malloc _int_free* "
			 "_int_realloc malloc_consolidate _IO_* new_do_write _dl_* _start",
			 whole);
}

/* The function in "JS:*parse /app/a.js:1:2" or "parse (app.py:12)", or else the whole. */
static struct piece
without_location(const char *name)
{
	const char *bracket = strstr(name, " (");
	struct piece tag = piece_until(name, ":");

	if (name[tag.size] && is_listed("JS LazyCompile Function", tag)) {
		const char *start = name + tag.size + strspn(name + tag.size, ":*~^+");

		if (*start && *start != ' ')
			return piece_until(start, " ");
	}
	if (bracket && bracket > name && strpbrk(bracket, ".:") && ends_with(name, ")"))
		return (struct piece){ name, (size_t) (bracket - name) };
	return piece_until(name, "");
}

static bool
is_scoped(const char *name)
{
	size_t word = strcspn(name, OPENERS " .:/");

	return strstr(name, "::") || operator_name(name).size > 0 ||
	       (name[0] == '<' && after_word(name + 1, " as ")) ||
	       (word > 0 && (name[word] == '(' || name[word] == '<')) ||
	       (name[word] == ' ' && strstr(name, ">("));
}

/* A name with a blank or a colon before its arguments is prose or a location, not a path. */
static bool
is_dotted(const char *name)
{
	size_t head = strcspn(name, "([");

	return head > 0 && name[0] != '/' && name[0] != '.' && strcspn(name, " :") >= head &&
	       !memmem(name, head, "..", 2) && !strstr(name, ".so.") && !strstr(name, ".so+") &&
	       !ends_with(name, ".so") && strchr(name, '.');
}

/* A pattern has no structure worth keeping, so it is cut, between characters. */
static void
shorten_regexp(struct buffer *out, const char *name)
{
	size_t size = strnlen(name, LONGEST_REGEXP_NAME);

	while ((name[size] & 0xc0) == 0x80)
		size--;
	buffer_append(out, name, size);
	if (name[size])
		buffer_add(out, "...");
}

void
short_name(struct buffer *out, const char *name)
{
	bool scoped = is_scoped(name);
	struct tail tail = { 0 };
	const char *slash;

	if (starts_with(name, REGEXP_PREFIX)) {
		shorten_regexp(out, name);
		return;
	}
	if (scoped)
		tail = scoped_tail(name);
	else if (strstr(name, ":.") && !strchr(name, ' ')) /* Folded Java: "java/util/Map:.get". */
		tail = (struct tail){ .owner = piece_until(name, ":"),
				      .function = piece_until(strstr(name, ":.") + 2, "(") };
	else if (is_dotted(name) && !strchr(name, '@'))
		tail = dotted_tail(name);
	else if (is_listed("org/* com/* io/* java/*", piece_until(name, "")) &&
		 !strpbrk(name, " :") && !ends_with(name, "/"))
		tail.function = piece_until(strrchr(name, '/') + 1, ""); /* A class alone. */
	if (tail.function.size == 0)
		tail.function = without_location(name);
	if (tail.owner.size == 0) {
		const char *version = memmem(tail.function.text, tail.function.size, "@@", 2);

		if (version && version > tail.function.text)
			tail.function.size = (size_t) (version - tail.function.text);
		tail.function = without_alias(tail.function);
	} else {
		/* The JVM's perf maps write "Ljava/lang/Thread;::run". */
		slash = memrchr(tail.owner.text, '/', tail.owner.size);
		if (slash)
			tail.owner = piece_until(slash + 1, ";:");
		buffer_append(out, tail.owner.text, tail.owner.size);
		buffer_add(out, scoped ? "::" : ".");
	}
	buffer_append(out, tail.function.text, tail.function.size);
}

/* The first part of the path at `at`, if more follows it. */
static struct piece
root_of(const char *at)
{
	struct piece root = piece_until(skip_type_prefixes(at), OPENERS ">: ");
	const char *end = root.text + root.size;

	/* The v0 mangling can add a crate's hash in brackets; C++, a template's arguments. */
	if (root.size > 0 && (*end == '[' || *end == '<'))
		end = step(end);
	return starts_with(end, "::") ? root : (struct piece){ at, 0 };
}

struct name_roots
name_roots(const char *name)
{
	struct name_roots roots = { { name, 0 }, { name, 0 } };
	const char *trait;

	if (name[0] == '<') {
		roots.type = root_of(name + strspn(name, "<[("));
		trait = after_word(name + 1, " as ");
		if (trait)
			roots.trait = root_of(trait);
		return roots;
	}
	/* A C++ name starts after its return type. */
	for (const char *at = name; *at && *at != '(' && operator_name(at).size == 0;) {
		if (*at == ' ')
			name = at + 1;
		at = isalnum((unsigned char) *at) ? at + strcspn(at, OPENERS ": ") : step(at);
	}
	roots.type = root_of(name);
	return roots;
}

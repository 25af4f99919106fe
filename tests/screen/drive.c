/* Runs a command on a pseudo-terminal, as a job-control shell would, and emulates its screen.
 *
 *	drive COLSxROWS SCREEN-FILE BYTES-FILE COMMAND [ARGUMENT]...
 *
 * It reads orders from standard input, one a line. After the start and after each order it writes
 * the screen's text and every byte received so far to the files, and answers with one line:
 *
 *	settled MICROSECONDS BYTES	the time and output that the order took
 *	exit N TERMINAL | signal N TERMINAL | stopped 0 TERMINAL	TERMINAL: restored or spoilt
 *	started | sent | seen | timeout
 *
 *	wait		until trawl has settled: the first order, usually
 *	keys KEYS	types keys in vi's notation, such as 3j<C-w>o<Enter>, then waits
 *	send KEYS	types them without waiting; <1b> is a byte in hexadecimal
 *	read		waits until the command has read all that was typed
 *	see TEXT	waits until the text is on the screen
 *	end		waits until the command exits or stops
 *	resize COLSxROWS, signal NUMBER, resume, hangup
 *
 * The command gets descriptor 9, if it is open, as its standard input. */
#include "base/buffer.h"
#include "base/clock.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vterm.h>

#define PROBE "\033[34~"
#define SETTLED "\033]7777;settled\a"

enum {
	PIPED_INPUT = 9,
	TIMEOUT_MILLISECONDS = 60000,
};

struct driver {
	int master, slave, children;
	pid_t child;
	struct termios modes;
	VTerm *terminal;
	struct buffer bytes, screen;
	size_t mark; /* Of the bytes, those before the present order. */
	int64_t started;
	bool ended, exited;
	int status;
};

static void
die(const char *what)
{
	perror(what);
	exit(99);
}

static void
read_screen(struct driver *driver)
{
	VTermScreen *screen = vterm_obtain_screen(driver->terminal);
	int rows, columns;
	char line[8192];

	vterm_get_size(driver->terminal, &rows, &columns);
	buffer_truncate(&driver->screen, 0);
	for (int row = 0; row < rows; row++) {
		size_t size = vterm_screen_get_text(screen, line, sizeof(line),
						    (VTermRect){ row, row + 1, 0, columns });

		for (size = MIN(size, sizeof(line)); size > 0 && line[size - 1] == ' ';)
			size--;
		buffer_append(&driver->screen, line, size);
		buffer_add(&driver->screen, "\n");
	}
}

static void
drain(struct driver *driver)
{
	char bytes[65536];
	ssize_t size;

	while ((size = read(driver->master, bytes, sizeof(bytes))) > 0) {
		buffer_append(&driver->bytes, bytes, (size_t) size);
		vterm_input_write(driver->terminal, bytes, (size_t) size);
	}
}

/* Takes the next output, or news of the command. Returns false if neither comes. */
static bool
pump(struct driver *driver)
{
	struct pollfd files[] = { { driver->master, POLLIN, 0 }, { driver->children, POLLIN, 0 } };
	struct signalfd_siginfo signal;

	if (driver->ended || poll(files, COUNT_OF(files), TIMEOUT_MILLISECONDS) <= 0)
		return false;
	if (files[1].revents && read(driver->children, &signal, sizeof(signal)) > 0 &&
	    waitpid(driver->child, &driver->status, WNOHANG | WUNTRACED) > 0) {
		driver->ended = true;
		driver->exited = !WIFSTOPPED(driver->status);
	}
	drain(driver);
	return true;
}

/* Whether the last of the sequences that set and reset a private mode was the reset. */
static bool
is_reset(const struct driver *driver, int mode, char reset)
{
	char *prefix = format_string("\033[?%d", mode), last = reset;

	for (const char *at = buffer_text(&driver->bytes); (at = strstr(at, prefix));) {
		at += strlen(prefix);
		if (*at == 'h' || *at == 'l')
			last = *at;
	}
	free(prefix);
	return last == reset;
}

static bool
is_restored(const struct driver *driver)
{
	struct termios modes;

	return tcgetattr(driver->slave, &modes) == 0 && modes.c_lflag == driver->modes.c_lflag &&
	       modes.c_iflag == driver->modes.c_iflag && modes.c_oflag == driver->modes.c_oflag &&
	       is_reset(driver, 1049, 'l') && is_reset(driver, 1000, 'l') &&
	       is_reset(driver, 1006, 'l') && is_reset(driver, 2004, 'l') &&
	       is_reset(driver, 25, 'h');
}

static char *
await_end(struct driver *driver)
{
	while (pump(driver))
		;
	int status = driver->status;
	const char *state = is_restored(driver) ? "restored" : "spoilt";

	if (!driver->ended)
		return copy_string("timeout");
	if (WIFSTOPPED(status))
		return format_string("stopped 0 %s", state);
	if (WIFSIGNALED(status))
		return format_string("signal %d %s", WTERMSIG(status), state);
	return format_string("exit %d %s", WEXITSTATUS(status), state);
}

static char *
give_up(struct driver *driver)
{
	return driver->ended ? await_end(driver) : copy_string("timeout");
}

static char *
await_settled(struct driver *driver)
{
	while (!strstr(buffer_text(&driver->bytes) + driver->mark, SETTLED))
		if (!pump(driver))
			return give_up(driver);
	return format_string("settled %" PRId64 " %zu",
			     (clock_now() - driver->started) / MICROSECOND,
			     driver->bytes.size - driver->mark - strlen(SETTLED));
}

static char *
await_text(struct driver *driver, const char *text)
{
	for (read_screen(driver); !strstr(driver->screen.bytes, text); read_screen(driver))
		if (!pump(driver))
			return give_up(driver);
	return copy_string("seen");
}

/* The kernel has no event for this. Polling the terminal makes it take in what was written. */
static char *
await_reading(struct driver *driver)
{
	for (int waited = 0; waited < TIMEOUT_MILLISECONDS; waited++) {
		if (poll(&(struct pollfd){ driver->slave, POLLIN, 0 }, 1, 0) == 0)
			return copy_string("seen");
		poll(NULL, 0, 1);
	}
	return copy_string("timeout");
}

/* Adds the key named between angle brackets. Returns false if there is no such name. */
static bool
add_named(struct buffer *out, const char *name)
{
	/* Esc is sent in its unambiguous form, since the probe follows at once. */
	static const char *const keys[][2] = {
		{ "Enter", "\r" },       { "Tab", "\t" },         { "S-Tab", "\033[Z" },
		{ "Esc", "\033[27u" },   { "Backspace", "\177" }, { "Space", " " },
		{ "lt", "<" },           { "Up", "\033[A" },      { "Down", "\033[B" },
		{ "Right", "\033[C" },   { "Left", "\033[D" },    { "Home", "\033[1~" },
		{ "End", "\033[4~" },    { "PageUp", "\033[5~" }, { "PageDown", "\033[6~" },
		{ "Delete", "\033[3~" }, { "F1", "\033OP" },
	};

	for (size_t at = 0; at < COUNT_OF(keys); at++) {
		if (strcmp(keys[at][0], name) == 0) {
			buffer_add(out, keys[at][1]);
			return true;
		}
	}
	if (strlen(name) == 3 && strncmp(name, "C-", 2) == 0)
		buffer_printf(out, "%c", name[2] & 0x1f);
	else if (strlen(name) == 2 && strspn(name, "0123456789abcdef") == 2)
		buffer_printf(out, "%c", (int) strtol(name, NULL, 16));
	else
		return false;
	return true;
}

static void
type(struct driver *driver, const char *keys, const char *after)
{
	struct buffer out = { 0 };

	while (*keys) {
		const char *close = *keys == '<' ? strchr(keys, '>') : NULL;
		char *name = close ? copy_bytes(keys + 1, (size_t) (close - keys - 1)) : NULL;

		if (name && add_named(&out, name))
			keys = close + 1;
		else
			buffer_append(&out, keys++, 1);
		free(name);
	}
	buffer_add(&out, after);
	if (write(driver->master, buffer_text(&out), out.size) != (ssize_t) out.size)
		die("typing");
	buffer_free(&out);
}

static void
resize(struct driver *driver, const char *text)
{
	char *rest;
	struct winsize size = { .ws_col = (unsigned short) strtol(text, &rest, 10) };

	size.ws_row = (unsigned short) (*rest ? strtol(rest + 1, NULL, 10) : 0);
	if (size.ws_col == 0 || size.ws_row == 0)
		die(text);
	/* libvterm is given some room, as it cannot cope with the tiniest screens. */
	vterm_set_size(driver->terminal, MAX(size.ws_row, 2), MAX(size.ws_col, 2));
	ioctl(driver->master, TIOCSWINSZ, &size);
}

static char *
obey(struct driver *driver, const char *order, const char *argument)
{
	if (strcmp(order, "wait") == 0)
		return await_settled(driver);
	if (strcmp(order, "see") == 0)
		return await_text(driver, argument);
	if (strcmp(order, "read") == 0)
		return await_reading(driver);
	if (strcmp(order, "end") == 0 || (driver->ended && strcmp(order, "resume") != 0))
		return await_end(driver);
	driver->mark = driver->bytes.size;
	driver->started = clock_now();
	if (strcmp(order, "keys") == 0) {
		type(driver, argument, PROBE);
	} else if (strcmp(order, "resize") == 0) {
		resize(driver, argument);
		type(driver, "", PROBE);
	} else if (strcmp(order, "resume") == 0) {
		driver->ended = driver->exited;
		kill(-driver->child, SIGCONT);
	} else if (strcmp(order, "send") == 0) {
		type(driver, argument, "");
		return copy_string("sent");
	} else if (strcmp(order, "signal") == 0) {
		kill(driver->child, (int) strtol(argument, NULL, 10));
		return await_end(driver);
	} else if (strcmp(order, "hangup") == 0) {
		close(driver->master);
		driver->master = -1;
		return await_end(driver);
	} else {
		die(order);
	}
	return await_settled(driver);
}

static void
become_job(struct driver *driver, char **command)
{
	sigset_t none;

	setpgid(0, 0);
	tcsetpgrp(driver->slave, getpid());
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	for (int number = 1; number < SIGRTMIN; number++)
		signal(number, SIG_DFL);
	if (dup2(PIPED_INPUT, STDIN_FILENO) < 0)
		dup2(driver->slave, STDIN_FILENO);
	dup2(driver->slave, STDOUT_FILENO);
	dup2(driver->slave, STDERR_FILENO);
	closefrom(STDERR_FILENO + 1);
	setenv("TRAWL_TEST", "1", true);
	execvp(command[0], command);
	die(command[0]);
}

/* The driver leads the terminal's session, or else the command could not be suspended. */
static void
start(struct driver *driver, const char *size, char **command)
{
	sigset_t children;
	int status;

	if (setsid() < 0 && fork() > 0)
		exit(wait(&status) < 0 || status != 0);
	setsid();
	signal(SIGHUP, SIG_IGN);
	signal(SIGTTOU, SIG_IGN);
	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	sigprocmask(SIG_BLOCK, &children, NULL);
	driver->children = signalfd(-1, &children, 0);
	if (openpty(&driver->master, &driver->slave, NULL, NULL, NULL) != 0 ||
	    ioctl(driver->slave, TIOCSCTTY, 0) != 0)
		die("pseudo-terminal");
	fcntl(driver->master, F_SETFL, O_NONBLOCK);
	tcgetattr(driver->slave, &driver->modes);
	driver->terminal = vterm_new(2, 2);
	vterm_set_utf8(driver->terminal, true);
	vterm_screen_enable_altscreen(vterm_obtain_screen(driver->terminal), true);
	resize(driver, size);
	vterm_screen_reset(vterm_obtain_screen(driver->terminal), true);
	driver->started = clock_now();
	driver->child = fork();
	if (driver->child < 0)
		die("fork");
	if (driver->child == 0)
		become_job(driver, command);
}

static void
save(const char *path, const struct buffer *contents)
{
	FILE *file = fopen(path, "w");

	if (!file || fwrite(buffer_text(contents), 1, contents->size, file) != contents->size ||
	    fclose(file) != 0)
		die(path);
}

int
main(int count, char **arguments)
{
	struct driver driver = { 0 };
	char *line = NULL, *answer = copy_string("started");
	size_t capacity = 0;

	if (count < 5) {
		fputs("usage: drive COLSxROWS SCREEN-FILE BYTES-FILE COMMAND [ARGUMENT]...\n",
		      stderr);
		return 2;
	}
	start(&driver, arguments[1], arguments + 4);
	for (;;) {
		read_screen(&driver);
		save(arguments[2], &driver.screen);
		save(arguments[3], &driver.bytes);
		puts(answer);
		fflush(stdout);
		free(answer);
		if (getline(&line, &capacity, stdin) <= 0)
			break;
		char *rest = line;

		line[strcspn(line, "\n")] = '\0';
		const char *order = strsep(&rest, " ");

		answer = obey(&driver, order, rest ? rest : "");
	}
	if (!driver.exited)
		kill(-driver.child, SIGKILL);
	free(line);
	buffer_free(&driver.bytes);
	buffer_free(&driver.screen);
	vterm_free(driver.terminal);
	return 0;
}

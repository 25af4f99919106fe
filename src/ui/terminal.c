#include "ui/terminal.h"

#include "base/buffer.h"
#include "ui/terminfo.h"
#include "ui/theme.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <langinfo.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#define PASTE_ON "\033[?2004h"
#define PASTE_OFF "\033[?2004l"
#define MOUSE_ON "\033[?1000h\033[?1006h"
#define MOUSE_OFF "\033[?1006l\033[?1000l"

/* What the signal handlers need, since they cannot call curses. */
static struct {
	volatile sig_atomic_t taken, resized, stopped;
	int fd, wake;
	struct termios modes;
	char reset[256];
	char stack[1 << 16];
} rescue;

static void
on_fatal_signal(int number)
{
	if (rescue.taken) {
		int flags = fcntl(rescue.fd, F_GETFL); /* The shell may share them. */

		/* A stalled link must not keep us alive. */
		fcntl(rescue.fd, F_SETFL, flags | O_NONBLOCK);
		ssize_t written UNUSED = write(rescue.fd, rescue.reset, strlen(rescue.reset));
		fcntl(rescue.fd, F_SETFL, flags);
		tcsetattr(rescue.fd, TCSANOW, &rescue.modes);
	}
	signal(number, SIG_DFL);
	raise(number);
}

static void
on_job_signal(int number)
{
	int saved = errno;

	if (number == SIGTSTP)
		rescue.stopped = true;
	else
		rescue.resized = true;
	ssize_t written UNUSED = write(rescue.wake, "", 1);
	errno = saved;
}

/* A signal that our parent ignores, as nohup does, stays ignored. */
static void
handle(int number, void (*handler)(int))
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_ONSTACK | SA_RESTART },
			 old;

	if (sigaction(number, NULL, &old) == 0 && old.sa_handler != SIG_IGN)
		sigaction(number, &action, NULL);
}

/* Curses installs its own handlers only where it finds none, so this comes first. */
static void
handle_signals(void)
{
	static const int fatal[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGABRT,
				     SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGXCPU,
				     SIGALRM, SIGUSR1, SIGUSR2, SIGTRAP, SIGSYS };

	sigaltstack(&(stack_t){ .ss_sp = rescue.stack, .ss_size = sizeof(rescue.stack) }, NULL);
	for (size_t at = 0; at < COUNT_OF(fatal); at++)
		handle(fatal[at], on_fatal_signal);
	handle(SIGWINCH, on_job_signal);
	handle(SIGTSTP, on_job_signal);
	signal(SIGPIPE, SIG_IGN); /* The clipboard's program may not read. */
}

static const char *
capability(const char *name)
{
	const char *value = tigetstr(name);

	return value ? value : "";
}

/* Curses takes an entry only from a file or the environment, which tmux must inherit unchanged. */
static SCREEN *
start_built_in(FILE *stream)
{
	const char *inherited = getenv("TERMINFO");
	char *saved = inherited ? copy_string(inherited) : NULL, *entry = built_in_terminfo();

	setenv("TERMINFO", entry, true);
	SCREEN *screen = newterm(BUILT_IN_TERMINAL, stream, stream);

	if (saved)
		setenv("TERMINFO", saved, true);
	else
		unsetenv("TERMINFO");
	free(saved);
	free(entry);
	return screen;
}

/* Asked beforehand, because a newterm() that fails leaks its screen. */
static bool
has_entry(const char *name, FILE *stream)
{
	int why;

	if (setupterm(name, fileno(stream), &why) != OK)
		return false;
	del_curterm(cur_term);
	return true;
}

/* Servers seldom have entries for new terminals, and containers may have none at all. */
static bool
start_curses(struct terminal *terminal, struct error *error)
{
	const char *name = getenv("TERM");

	name = name ? name : "";
	if (has_entry(name, terminal->stream))
		terminal->screen = newterm(name, terminal->stream, terminal->stream);
	else if (strcmp(name, "dumb") != 0)
		terminal->screen = start_built_in(terminal->stream);
	if (!terminal->screen)
		return fail(error, "no terminfo entry for TERM=%s", name);
	if (!*capability("cup")) {
		endwin();
		delscreen(terminal->screen);
		return fail(error,
			    "TERM=%s cannot move the cursor; the commands in --help need none",
			    name);
	}
	return true;
}

/* There is no /dev/tty in a bare root, nor under `su -c`, but the output is the same terminal. */
static FILE *
open_terminal(void)
{
	FILE *stream = fopen("/dev/tty", "r+e");

	return stream ? stream : fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "r+");
}

static void
read_size(struct terminal *terminal)
{
	struct winsize size;

	if (ioctl(terminal->fd, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0)
		resizeterm(size.ws_row, size.ws_col);
	getmaxyx(stdscr, terminal->height, terminal->width);
}

static void
take(struct terminal *terminal)
{
	refresh();
	rescue.taken = true;
	terminal_send(terminal, terminal->mouse ? PASTE_ON MOUSE_ON : PASTE_ON);
	read_size(terminal);
}

static void
give_back(struct terminal *terminal)
{
	terminal_send(terminal, terminal->mouse ? PASTE_OFF MOUSE_OFF : PASTE_OFF);
	endwin();
	rescue.taken = false;
}

static void
close_files(struct terminal *terminal)
{
	rescue.wake = -1;
	close(terminal->wake[0]);
	close(terminal->wake[1]);
	fclose(terminal->stream);
}

bool
terminal_open(struct terminal *terminal, struct error *error)
{
	*terminal = (struct terminal){ .utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0,
				       .stream = open_terminal() };
	if (!terminal->stream)
		return fail(error, "the explorer needs a terminal; the commands in --help do not");
	if (pipe2(terminal->wake, O_CLOEXEC | O_NONBLOCK) != 0) {
		fclose(terminal->stream);
		return fail(error, "cannot make a pipe: %s", strerror(errno));
	}
	rescue.fd = terminal->fd = fileno(terminal->stream);
	rescue.wake = terminal->wake[1];
	tcgetattr(terminal->fd, &rescue.modes);
	handle_signals();
	if (!start_curses(terminal, error)) {
		close_files(terminal);
		return false;
	}
	snprintf(rescue.reset, sizeof(rescue.reset), "\033[m" PASTE_OFF MOUSE_OFF "%s%s",
		 capability("cnorm"), capability("rmcup"));
	rescue.taken = true;
	raw();
	noecho();
	nonl();
	typeahead(-1);
	theme_start();
	/* Until it has been through endwin(), ncurses 6.4 makes a write for each cursor move. */
	refresh();
	endwin();
	take(terminal);
	return true;
}

void
terminal_close(struct terminal *terminal)
{
	give_back(terminal);
	delscreen(terminal->screen);
	close_files(terminal);
}

void
terminal_suspend(struct terminal *terminal)
{
	give_back(terminal);
	void (*handler)(int) = signal(SIGTSTP, SIG_DFL);

	kill(0, SIGTSTP); /* The whole job, as the terminal would: something may be piping to us. */
	signal(SIGTSTP, handler);
	take(terminal);
	terminal->resumed = true;
}

void
terminal_catch_up(struct terminal *terminal)
{
	char bytes[256];

	while (read(terminal->wake[0], bytes, sizeof(bytes)) > 0)
		;
	if (rescue.stopped) {
		rescue.stopped = false;
		terminal_suspend(terminal);
	}
	if (rescue.resized) {
		rescue.resized = false;
		read_size(terminal);
		terminal_repaint();
	}
}

void
terminal_set_mouse(struct terminal *terminal, bool on)
{
	if (on != terminal->mouse)
		terminal_send(terminal, on ? MOUSE_ON : MOUSE_OFF);
	terminal->mouse = on;
}

void
terminal_begin_frame(void)
{
	erase();
}

void
terminal_end_frame(int x, int y)
{
	leaveok(stdscr, x < 0);
	if (x < 0)
		curs_set(0);
	else
		move(y, x);
	refresh();
	if (x >= 0)
		curs_set(1);
}

void
terminal_repaint(void)
{
	clearok(curscr, true);
}

void
terminal_send(struct terminal *terminal, const char *sequence)
{
	dprintf(terminal->fd, "%s", sequence);
}

#include "ui/clipboard.h"

#include "base/text.h"

#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void
add_base64(struct buffer *out, const unsigned char *bytes, size_t size)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	for (size_t at = 0; at < size; at += 3) {
		size_t count = MIN(size - at, 3);
		unsigned bits = 0;

		for (size_t byte = 0; byte < count; byte++)
			bits |= (unsigned) bytes[at + byte] << (16 - 8 * byte);
		for (size_t digit = 0; digit < 4; digit++)
			buffer_append(out,
				      digit > count ? "=" : &digits[bits >> (18 - 6 * digit) & 63],
				      1);
	}
}

/* By default tmux drops OSC 52 from programs, but sends it on for its own buffers. */
static void
copy_through_tmux(const char *text)
{
	const char *const arguments[] = { "tmux", "load-buffer", "-w", "-", NULL };
	posix_spawn_file_actions_t files;
	int fd = memfd_create("clipboard", MFD_CLOEXEC);
	pid_t child;

	if (fd < 0)
		return;
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, fd, STDIN_FILENO);
	posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
	if (pwrite(fd, text, strlen(text), 0) >= 0 &&
	    posix_spawnp(&child, "tmux", &files, NULL, (char *const *) arguments, environ) == 0)
		waitpid(child, NULL, 0);
	posix_spawn_file_actions_destroy(&files);
	close(fd);
}

void
clipboard_copy(struct terminal *terminal, const char *text)
{
	struct buffer safe = { 0 }, sequence = { 0 };

	text_append_lines(&safe, text);
	buffer_add(&sequence, "\033]52;c;");
	add_base64(&sequence, (const unsigned char *) buffer_text(&safe), safe.size);
	buffer_add(&sequence, "\a");
	terminal_send(terminal, buffer_text(&sequence));
	if (getenv("TMUX"))
		copy_through_tmux(buffer_text(&safe));
	buffer_free(&safe);
	buffer_free(&sequence);
}

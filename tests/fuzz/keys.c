/* A terminal's bytes, through the decoder to the keymap and the line editor. No action is carried
 * out. The first line of the input is also bound, as :map would bind it. */
#include "fuzzing.h"

#include "ui/keymap.h"
#include "ui/prompt.h"

#include <locale.h>
#include <sys/mman.h>
#include <unistd.h>

static void
decode(struct input *input, const uint8_t *bytes, size_t size)
{
	int fd = memfd_create("keys", 0);

	if (pwrite(fd, bytes, size, 0) < 0)
		abort();
	while (input_read(input, fd))
		;
	close(fd);
	if (input->deadline)
		input->deadline = 1; /* Long past. */
	input_expire(input);
}

static void
edit(struct prompt *prompt, const struct key *key)
{
	static const char *const words[] = { "range", "rate", "réussi", "rêve", "" };
	enum prompt_outcome outcome = prompt_feed(prompt, key);
	struct completions candidates = { 0 };

	if (prompt->cursor > prompt->text.size)
		abort();
	if (outcome == PROMPT_ACCEPTED || outcome == PROMPT_CANCELLED)
		prompt_close(prompt);
	if (outcome != PROMPT_WANTS_MENU)
		return;
	for (size_t at = 0; at < COUNT_OF(words); at++)
		completions_add(&candidates, words[at]);
	prompt_offer(prompt, 0, &candidates);
}

static void
press_keys(struct input *input, struct keymap *keymap, unsigned groups)
{
	struct history history = { 0 };
	struct prompt prompt = { 0 };
	struct request request;
	struct key key;

	while (input_take(input, &key)) {
		if (key.kind >= KEY_KIND_CLICK)
			continue;
		if (prompt.sign)
			edit(&prompt, &key);
		else if (key.kind != KEY_KIND_PASTED &&
			 keymap_feed(keymap, &key, groups, &request) &&
			 request.action == ACTION_COMMAND)
			prompt_open(&prompt, ':', &history, "");
	}
	prompt_close(&prompt);
	history_free(&history);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	char *keys = copy_bytes((const char *) bytes, size);
	enum action action = (enum action)(size % ACTION_COUNT);
	unsigned groups = GROUP_TIMELINE << size % 3;
	struct buffer words = { 0 };
	struct keymap keymap;
	struct input input;
	struct error error;

	setlocale(LC_CTYPE, "C.UTF-8");
	keymap_init(&keymap);
	keys[strcspn(keys, "\n")] = '\0';
	keymap_bind(&keymap, keys, action, "", &error);
	input_init(&input);
	decode(&input, bytes, size);
	press_keys(&input, &keymap, groups);
	keymap_describe(&keymap, action, &words);
	keymap_describe_pending(&keymap, groups, &words);
	buffer_free(&words);
	input_free(&input);
	keymap_free(&keymap);
	free(keys);
	return 0;
}

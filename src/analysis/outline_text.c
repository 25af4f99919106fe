/* The word is "A" if everything was opened, "F" if nothing folds, and then a letter for each row:
 * o for open and c for closed, a capital if it was taken out of a fold. A count before a letter
 * repeats it, and "N/" says that the next row's fold is cut short after N frames. */
#include "analysis/outline_text.h"

#include <ctype.h>

static node_id
first_child(const struct outline *outline, node_id node)
{
	struct node_range children = tree_children(outline->tree, node);

	return children.first < children.end ? children.first : 0;
}

static bool
is_unfolded(const struct outline *outline, node_id node)
{
	return node && map_get(&outline->folds.unfolded, tree_node(outline->tree, node)->path);
}

static bool
has_row(struct outline *outline, size_t row)
{
	outline_extend(outline, row + 1);
	return row < outline->rows.count;
}

static void
write_letters(struct buffer *out, size_t *count, char letter)
{
	if (*count > 1)
		buffer_printf(out, "%zu", *count);
	if (*count > 0)
		buffer_append(out, &letter, 1);
	*count = 0;
}

void
outline_write(struct buffer *out, struct outline *outline)
{
	size_t count = 0;
	char last = 'o';

	if (map_get(&outline->folds.marks, tree_node(outline->tree, 0)->path))
		buffer_add(out, "A");
	if (outline->folds.unfold_all)
		buffer_add(out, "F");
	for (size_t row = 0; has_row(outline, row); row++) {
		struct run run = outline_run(outline, row);
		bool alone = is_unfolded(outline, run.first);
		bool open = run.has_children ? outline->rows.items[row].open : tolower(last) == 'o';
		char letter = (alone ? "CO" : "co")[open];
		bool cut = !alone && is_unfolded(outline, first_child(outline, run.last));

		if (letter != last || cut)
			write_letters(out, &count, last);
		if (cut)
			buffer_printf(out, "%u/", run.length);
		last = letter;
		count++;
	}
	write_letters(out, &count, last);
}

/* Takes the frame that is `skipped` below a row's first out of its fold. */
static void
unfold(struct outline *outline, size_t row, size_t skipped)
{
	node_id node = outline->rows.items[row].node;

	for (; node && skipped > 0; skipped--)
		node = first_child(outline, node);
	if (node)
		map_put(&outline->folds.unfolded, tree_node(outline->tree, node)->path, true);
	outline_open(outline, row, outline->rows.items[row].open, false);
}

static void
read_letter(struct outline *outline, size_t row, char letter)
{
	bool open = tolower(letter) == 'o';

	if (isupper(letter))
		unfold(outline, row, 0);
	if (outline->rows.items[row].open != open && outline_run(outline, row).has_children)
		outline_open(outline, row, open, false);
}

void
outline_read(struct outline *outline, const char *word)
{
	bool all = *word == 'A';
	size_t row = 0;

	folds_free(&outline->folds);
	outline->folds.unfold_all = word[all] == 'F';
	word += all + outline->folds.unfold_all;
	outline_open_all(outline, all);
	for (char *letter; has_row(outline, row); word = letter + 1) {
		size_t count = strtoul(word, &letter, 10);

		if (!*letter || !strchr("ocOC/", *letter))
			return;
		if (*letter == '/')
			unfold(outline, row, count);
		else
			for (count = MAX(count, 1); count > 0 && has_row(outline, row); count--)
				read_letter(outline, row++, *letter);
	}
}

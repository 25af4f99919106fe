#include "ui/recipe.h"

#include "analysis/names.h"

void
recipe_add(struct recipe *recipe, const char *format, ...)
{
	struct buffer command = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&command, format, arguments);
	va_end(arguments);
	array_push(&recipe->commands, buffer_take(&command));
}

void
recipe_keep(struct recipe *recipe, const struct selection *rows)
{
	array_each (filter, &rows->filters)
		recipe_add(recipe, "keep %s%s", filter->drop ? "!" : "", filter->pattern);
}

void
recipe_choose(struct pane *pane, struct recipe *recipe)
{
	const struct state *state = &pane->session->state;
	struct transform named = { 0 };

	if (!state->function)
		return;
	transform_add_functions(&named, pane->session->trace, &state->namesake, 1);
	recipe_add(recipe, "choose %s", named.names.items[0]);
	transform_free(&named);
}

const char *
place_word(const struct request *request, char letter)
{
	const char *word = request->argument;

	for (; request->action == ACTION_PLACE && *word; word += strspn(word, " ")) {
		if (*word == letter)
			return word + 1;
		word += strcspn(word, " ");
	}
	return NULL;
}

size_t
place_number(const struct request *request, char letter)
{
	const char *word = place_word(request, letter);

	return word ? strtoul(word, NULL, 10) : 0;
}

void
place_write(struct buffer *out, const struct list *list)
{
	buffer_printf(out, " r%zu", list->cursor + 1);
	if (list->top > 0)
		buffer_printf(out, " t%zu", list->top + 1);
}

void
place_list(struct list *list, const struct request *request)
{
	size_t row = place_number(request, 'r'), top = place_number(request, 't');

	if (row == 0)
		return;
	list->cursor = row - 1;
	list->top = top - (top > 0);
	list_set_count(list, list->count);
}

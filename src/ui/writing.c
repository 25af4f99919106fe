#include "ui/writing.h"

#include "base/text.h"
#include "report/export.h"

#include <dirent.h>

static void *
run_write(const struct query_input *input, struct progress *progress, struct error *error)
{
	const struct write_order *order = input->parameters;
	const struct report report = {
		.trace = input->trace,
		.selection = input->selection,
		.settings = input->settings,
		.options = { .output = order->path, .force = order->force },
	};

	return export_selection(&report, ":write!", progress, error) ? copy_string(order->path)
								     : NULL;
}

static size_t
size_of_path(const void *path)
{
	return strlen(path);
}

static const struct query_type write_query = { run_write, free, size_of_path };

static bool
ask(struct writing *writing, struct session *session)
{
	return query_ask(session->queries, &writing->query,
			 &(struct question){ .type = &write_query,
					     .key = writing->serial,
					     .selection = &session->state.selection,
					     .parameters = &writing->order,
					     .parameters_size = sizeof(writing->order) });
}

char *
expand_home(const char *path)
{
	const char *home = starts_with(path, "~/") ? getenv("HOME") : NULL;

	return home ? format_string("%s%s", home, path + 1) : copy_string(path);
}

static void
tell_outcome(const struct writing *writing, struct session *session)
{
	if (writing->query.result)
		session_say(session, "Wrote %s.", (const char *) writing->query.result);
	else
		session_complain(session, "%s", writing->query.error.message);
}

bool
writing_start(struct writing *writing, struct session *session, const char *path, bool force,
	      struct error *error)
{
	char *whole = expand_home(path);
	int size = snprintf(writing->order.path, sizeof(writing->order.path), "%s", whole);

	free(whole);
	if (size >= PATH_MAX)
		return fail(error, "the file's name is too long");
	writing->order.force = force;
	writing->serial++;
	session_say(session, "Writing %s...", writing->order.path);
	if (ask(writing, session))
		tell_outcome(writing, session);
	return true;
}

void
writing_update(struct writing *writing, struct session *session)
{
	if (writing->query.pending && ask(writing, session))
		tell_outcome(writing, session);
}

void
complete_path(const char *typed, struct completions *completions)
{
	const char *name = base_name(typed);
	char *folder = copy_bytes(typed, (size_t) (name - typed)), *path = expand_home(folder);
	struct dirent **entries = NULL;
	int count = scandir(*path ? path : ".", &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		if (starts_with(entries[i]->d_name, name) && (*name || *entries[i]->d_name != '.'))
			array_push(&completions->words,
				   format_string("%s%s%s", folder, entries[i]->d_name,
						 entries[i]->d_type == DT_DIR ? "/" : ""));
		free(entries[i]);
	}
	free(entries);
	free(path);
	free(folder);
}

#include "ui/script.h"

#include "ui/commands.h"
#include "ui/explorer.h"

bool
check_start_command(const char *line, struct error *error)
{
	struct request request;
	char *words = copy_string(line);
	bool good = parse_command(words, &request, error);
	const struct action_info *info = action_info(request.action);

	free(words);
	return good && (!(info->flags & BY_HAND) ||
			fail(error, ":%s can only be typed in the explorer", info->name));
}

bool
script_step(struct script *script, struct shell *shell)
{
	struct session *session = &shell->session;

	if (script->ended || script->count == 0)
		return false;
	if (session->complaint && session->message.size > 0 && !script->complaint)
		script->complaint = buffer_take(&session->message);
	buffer_truncate(&session->message, 0);
	if (script->done < script->count && !shell->quitting) {
		shell_command(shell, script->lines[script->done++]);
		return true;
	}
	if (script->complaint)
		session_complain(session, "%s", script->complaint);
	free(script->complaint);
	session_forget(session); /* There is no use in undoing half of it. */
	script->ended = true;
	return false;
}

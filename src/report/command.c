#include "report/command.h"

const struct command command_table[] = {
	{ 0 },
};

const struct command *
command_find(const char *name)
{
	for (const struct command *command = command_table; command->name; command++)
		if (strcmp(command->name, name) == 0)
			return command;
	return NULL;
}

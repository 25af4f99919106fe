#include "ui/action.h"

#include "base/text.h"

#include <string.h>

static const struct action_info actions[ACTION_COUNT] = {
	{ "", GROUP_OTHER, AT_ONCE, "", "", "" },
#define ACTION(id, ...) { __VA_ARGS__ },
#include "ui/actions.def"
#undef ACTION
};

const struct action_info *
action_info(enum action action)
{
	return &actions[action];
}

enum action
action_named(const char *name)
{
	enum action found = ACTION_NONE;
	int count = 0;

	for (enum action action = ACTION_NONE + 1; action < ACTION_COUNT; action++) {
		if (strcmp(actions[action].name, name) == 0)
			return action;
		if (starts_with(actions[action].name, name)) {
			found = action;
			count++;
		}
	}
	return count == 1 ? found : ACTION_NONE;
}

const char *
group_title(enum action_group group)
{
	switch (group) {
	case GROUP_MOVE:
		return "Moving";
	case GROUP_PANES:
		return "Panes";
	case GROUP_SEARCH:
		return "Searching";
	case GROUP_SELECTION:
		return "The selection";
	case GROUP_TIMELINE:
		return "In the timeline";
	case GROUP_TREE:
		return "In a tree";
	case GROUP_LIST:
		return "In a list";
	default:
		return "Other";
	}
}

#include "formats/perf/scheduling.h"

#include "formats/perf/script_syntax.h"

/* A loss is reported only once it is over. Where its start is unknown, it is taken to be this long
 * before. */
#define ASSUMED_LOSS SECOND

enum sched_event
sched_event_named(struct line name)
{
	if (!line_starts(name, "sched:sched_"))
		return SCHED_EVENT_NONE;
	name.at += strlen("sched:sched_");
	for (const char *at = name.at; at < name.end; at++)
		if (*at == ':' || *at == '/')
			name.end = at;
	if (line_is(name, "switch"))
		return SCHED_EVENT_SWITCH;
	if (line_is(name, "wakeup_new"))
		return SCHED_EVENT_SPAWN;
	return line_is(name, "waking") || line_is(name, "wakeup") ? SCHED_EVENT_WAKE
								  : SCHED_EVENT_NONE;
}

/* The word after `key`. A comm before it may hold anything, so the last such key counts. */
static struct line
value_of(struct line text, const char *key)
{
	struct line value = { text.end, text.end };

	for (const char *at; (at = line_find(text, key));) {
		text.at = at + strlen(key);
		value = take_word(&text);
	}
	return value;
}

/* The id in "comm:id [priority]", where `text` ends after the priority. */
static bool
parse_short_task(struct line text, int64_t *id)
{
	const char *bracket = memrchr(text.at, '[', line_size(text));
	const char *colon = bracket ? memrchr(text.at, ':', (size_t) (bracket - text.at)) : NULL;

	return colon && line_decimal(line_trim((struct line){ colon + 1, bracket }), id);
}

/* With libtraceevent's plugins perf prints "shop:12 [120] S ==> shop:13 [120]" for a switch, and
 * "shop:12 [120] CPU:001" for a wake. */
static bool
parse_short_fields(struct line text, struct sched_fields *fields)
{
	const char *arrow = line_find(text, " ==> ");

	if (fields->event != SCHED_EVENT_SWITCH)
		return parse_short_task(text, &fields->thread);
	if (!arrow)
		return false;

	struct line before = { text.at, arrow }, state = value_of(before, "] ");

	if (line_size(state) == 0)
		return false;
	fields->state = *state.at;
	return parse_short_task(before, &fields->thread) &&
	       parse_short_task((struct line){ arrow, text.end }, &fields->next);
}

bool
parse_sched_fields(struct line text, struct sched_fields *fields)
{
	if (!line_find(text, "pid="))
		return parse_short_fields(text, fields);
	if (fields->event != SCHED_EVENT_SWITCH)
		return line_decimal(value_of(text, " pid="), &fields->thread);

	struct line state = value_of(text, " prev_state=");

	if (line_size(state) == 0)
		return false;
	fields->state = *state.at;
	return line_decimal(value_of(text, " prev_pid="), &fields->thread) &&
	       line_decimal(value_of(text, " next_pid="), &fields->next);
}

bool
is_interrupt_stack(const struct part *part, stack_id stack)
{
	const struct stacks *stacks = &part->stacks;

	for (; stack; stack = stacks->nodes.items[stack].parent) {
		const struct frame *frame = &stacks->frames.items[stacks->nodes.items[stack].frame];
		const struct function *function = &stacks->functions.items[frame->function];
		const char *name = strings_text(&part->strings, function->name);

		if (function->flags & FUNCTION_KERNEL &&
		    (strstr(name, "softirq") || strstr(name, "sysvec_") ||
		     strstr(name, "handle_irq") || strstr(name, "irq_handler") ||
		     strstr(name, "hrtimer_wakeup")))
			return true;
	}
	return false;
}

static enum switch_step
step_of_state(char state)
{
	switch (state) {
	case 'R':
		return SWITCH_PREEMPT;
	case 'D':
		return SWITCH_BLOCK_HARD;
	case 'X':
	case 'x':
	case 'Z':
		return SWITCH_EXIT;
	default:
		return SWITCH_BLOCK;
	}
}

void
perf_add_tracepoint(struct part *part, const struct sample *sample,
		    const struct sched_fields *fields)
{
	struct switching switching = { .time = sample->time,
				       .thread = fields->thread,
				       .track = sample->track,
				       .stack = sample->stack };

	if (fields->event == SCHED_EVENT_SWITCH) {
		switching.step = step_of_state(fields->state);
		part_add_switch(part, &switching);
		switching =
			(struct switching){ sample->time, SWITCH_IN, fields->next, .track = NONE };
	} else {
		switching.step = fields->event == SCHED_EVENT_SPAWN ? SWITCH_SPAWN : SWITCH_WAKE;
		/* An interrupt only borrows the thread that it finds on the CPU. */
		if (fields->in_interrupt || part->tracks.items[sample->track].key.id <= 0) {
			switching.track = NONE;
			switching.stack = 0;
		}
	}
	part_add_switch(part, &switching);
}

void
perf_add_switch(struct part *part, int64_t time, uint32_t track, enum switch_step step)
{
	int64_t thread = part->tracks.items[track].key.id;

	if (thread <= 0)
		return;
	/* An exit alone is no reason to show a thread. */
	part_add_switch(part,
			&(struct switching){ time, step, thread, step == SWITCH_EXIT ? NONE : track,
					     .is_exact = step != SWITCH_EXIT });
	if (step != SWITCH_EXIT)
		part_see_time(part, time);
}

void
perf_add_loss(struct part *part, int64_t since, int64_t time)
{
	since = since == NONE ? time - ASSUMED_LOSS : MIN(since, time);
	part_add_switch(part, &(struct switching){ since, SWITCH_LOSS_BEGINS, .track = NONE });
	part_add_switch(part, &(struct switching){ time, SWITCH_LOSS_ENDS, .track = NONE });
}

void
perf_advise_on_scheduling(struct part *part)
{
	part->scheduling_advice =
		"record with perf record -g --switch-events -e cpu-clock -e sched:sched_switch "
		"-e sched:sched_waking, and give any perf script --show-switch-events";
}

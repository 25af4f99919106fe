#include "analysis/selection.h"

#include <inttypes.h>
#include <stdio.h>

struct selection
selection_everything(void)
{
	return (struct selection){ .range = ALL_TIME,
				   .span = { .band = ANY_DURATION, .start = NONE } };
}

void
span_choice_set(struct span_choice *to, const struct span_choice *from)
{
	struct span_choice copy = selection_everything().span;

	if (from) {
		copy = (struct span_choice){ .name = copy_string(from->name),
					     .band = from->band,
					     .start = from->start };
		array_each (filter, &from->filters)
			array_push(&copy.filters,
				   (struct filter){ copy_string(filter->pattern), filter->drop });
	}
	array_each (filter, &to->filters)
		free(filter->pattern);
	array_free(&to->filters);
	free(to->name);
	*to = copy;
}

struct selection
selection_copy(const struct selection *selection)
{
	struct selection copy = {
		.range = selection->range,
		.task = selection->task,
		.site = copy_string(selection->site),
		.metric = copy_string(selection->metric),
		.group = copy_string(selection->group),
		.base = selection->base,
		.idle = selection->idle,
		.no_inline = selection->no_inline,
	};

	span_choice_set(&copy.span, &selection->span);
	array_each (key, &selection->tracks)
		array_push(&copy.tracks, *key);
	array_each (filter, &selection->filters)
		array_push(&copy.filters,
			   (struct filter){ copy_string(filter->pattern), filter->drop });
	array_each (transform, &selection->transforms)
		array_push(&copy.transforms, transform_copy(transform));
	array_each (filter, &selection->labels)
		array_push(&copy.labels,
			   (struct filter){ copy_string(filter->pattern), filter->drop });
	return copy;
}

bool
selection_drop_label(struct selection *selection)
{
	if (selection->labels.count == 0)
		return false;
	free(selection->labels.items[--selection->labels.count].pattern);
	return true;
}

void
selection_free(struct selection *selection)
{
	array_each (filter, &selection->filters)
		free(filter->pattern);
	array_free(&selection->filters);
	array_each (transform, &selection->transforms)
		transform_free(transform);
	array_free(&selection->transforms);
	while (selection_drop_label(selection))
		continue;
	array_free(&selection->labels);
	span_choice_set(&selection->span, NULL);
	free(selection->group);
	array_free(&selection->tracks);
	free(selection->site);
	free(selection->metric);
	*selection = selection_everything();
}

static uint64_t
mix_text(uint64_t hash, const char *text)
{
	return hash_mix(hash, text ? hash_bytes(text, strlen(text)) : 0);
}

static uint64_t
mix_pair(uint64_t hash, int64_t first, int64_t second)
{
	return hash_mix(hash_mix(hash, (uint64_t) first), (uint64_t) second);
}

static uint64_t
mix_base(uint64_t hash, const struct base_choice *base)
{
	hash = mix_pair(hash_mix(hash, base->is_typical), base->off, base->scale);
	return base->is_range ? mix_pair(hash, base->range.start, base->range.end) : hash;
}

static uint64_t
mix_shape(uint64_t hash, const struct selection *selection)
{
	array_each (transform, &selection->transforms) {
		hash = hash_mix(hash, transform->kind);
		array_each (name, &transform->names)
			hash = mix_text(hash, *name);
	}
	return hash_mix(hash, selection->no_inline);
}

static uint64_t
mix_span(uint64_t hash, const struct span_choice *span)
{
	array_each (filter, &span->filters)
		hash = mix_text(hash_mix(hash, filter->drop), filter->pattern);
	hash = mix_pair(mix_text(hash, span->name), span->band.start, span->band.end);
	return hash_mix(hash, (uint64_t) span->start);
}

uint64_t
selection_hash(const struct selection *selection, unsigned parts)
{
	uint64_t hash = parts;

	if (parts & SELECTION_RANGE)
		hash = mix_pair(hash, selection->range.start, selection->range.end);
	if (parts & SELECTION_TRACKS)
		array_each (key, &selection->tracks)
			hash = mix_pair(hash_mix(hash, key->kind), key->process, key->id);
	if (parts & SELECTION_TASK)
		hash = mix_text(hash_mix(hash, (uint64_t) selection->task), selection->site);
	if (parts & SELECTION_SPAN)
		hash = mix_span(hash, &selection->span);
	if (parts & SELECTION_METRIC)
		hash = mix_text(hash_mix(hash, selection->idle), selection->metric);
	if (parts & SELECTION_FILTERS)
		array_each (filter, &selection->filters)
			hash = mix_text(hash_mix(hash, filter->drop), filter->pattern);
	if (parts & SELECTION_FILTERS)
		hash = mix_base(hash, &selection->base);
	if (parts & SELECTION_FILTERS)
		array_each (filter, &selection->labels)
			hash = mix_text(hash_mix(hash, filter->drop), filter->pattern);
	if (parts & SELECTION_SHAPE)
		hash = mix_text(hash, selection->group);
	if (parts & SELECTION_SHAPE)
		hash = mix_shape(hash, selection);
	return hash;
}

bool
selection_has_track(const struct selection *selection, const struct track *track)
{
	array_each (key, &selection->tracks)
		if (track_key_compare(*key, track->key) == 0)
			return true;
	return selection->tracks.count == 0;
}

struct range
selection_range(const struct selection *selection, const struct trace *trace)
{
	return (struct range){ MAX(selection->range.start, trace->start),
			       MIN(selection->range.end, trace->end) };
}

const struct metric *
selection_metric(const struct selection *selection, const struct trace *trace)
{
	if (selection->metric)
		return trace_metric(trace, selection->metric);
	return trace->metrics.count > 0 ? trace->metrics.items : NULL;
}

struct figure
track_label(const struct trace *trace, const struct track *track)
{
	struct figure label;

	if (!track)
		return (struct figure){ "-" };
	if (track->key.kind == TRACK_WORKER)
		snprintf(label.text, sizeof(label.text), "w%" PRId64, track->key.id);
	else
		snprintf(label.text, sizeof(label.text), "%.24s %" PRId64,
			 track->name ? trace_text(trace, track->name) : "thread", track->key.id);
	return label;
}

struct figure
track_address(struct track_key key)
{
	struct figure address;

	snprintf(address.text, sizeof(address.text), "%" PRId64 "/%s%" PRId64, key.process,
		 key.kind == TRACK_WORKER ? "w" : "", key.id);
	return address;
}

static bool
is_called(const struct trace *trace, const struct track *track, const char *word)
{
	char *end;
	int64_t id = strtoll(word, &end, 10);

	return (!*end && id == track->key.id) ||
	       (*end == '/' && strcmp(word, track_address(track->key).text) == 0) ||
	       strcmp(word, track_label(trace, track).text) == 0 ||
	       strcmp(word, trace_text(trace, track->name)) == 0;
}

static bool
add_tracks_called(struct selection *selection, const struct trace *trace, const char *word)
{
	bool found = false;

	array_each (track, &trace->tracks) {
		if (!is_called(trace, track, word))
			continue;
		if (selection->tracks.count == 0 || !selection_has_track(selection, track))
			array_push(&selection->tracks, track->key);
		found = true;
	}
	return found;
}

bool
selection_add_tracks(struct selection *selection, const struct trace *trace, const char *list,
		     struct error *error)
{
	char *words = copy_string(list), *rest = words, *word;
	bool found = true;

	while (found && (word = strsep(&rest, ",")))
		if (!*word || !add_tracks_called(selection, trace, word))
			found = fail(error, "no worker or thread is called '%s'", word);
	free(words);
	return found;
}

void
selection_take_limits(struct selection *selection, const struct selection *from)
{
	selection->range = from->range;
	selection->task = from->task;
	span_choice_set(&selection->span, &from->span);
	selection->tracks.count = 0;
	array_each (key, &from->tracks)
		array_push(&selection->tracks, *key);
	free(selection->site);
	selection->site = from->site ? copy_string(from->site) : NULL;
	if (from->metric) {
		free(selection->metric);
		selection->metric = copy_string(from->metric);
	}
}

#include "report/export.h"

#include "base/text.h"
#include "io/output.h"
#include "report/svg.h"

#include <unistd.h>

static void
write_svg(FILE *out, struct profile *profile, const struct report *report)
{
	const struct trace *trace = report->trace;
	struct origins *origins = origins_new(trace, report->settings->own);
	struct buffer subtitle = { 0 };

	buffer_printf(&subtitle, "%s: ", trace_text(trace, profile->metric->name));
	if (profile->is_diff)
		describe_diff(&subtitle, &profile->diff, "to");
	else
		buffer_add(&subtitle,
			   format_value(profile->metric->unit, profile->weights[0].total).text);

	struct tree *tree = tree_new(profile, report->options.invert);

	*profile = (struct profile){ 0 };
	write_flame_svg(out, tree, origins, trace->title, buffer_text(&subtitle));
	tree_free(tree);
	origins_free(origins);
	buffer_free(&subtitle);
}

/* The first is the default on standard output. */
static const struct exporter {
	const char *name, *endings[3];
	void (*write)(FILE *out, struct profile *profile, const struct report *report);
	bool is_binary, inverts;
} exporters[] = {
	{ "folded", { ".folded", ".collapsed", ".txt" }, write_folded, false, false },
	{ "pprof", { ".pb.gz", ".pprof", ".prof" }, write_pprof, true, false },
	{ "svg", { ".svg" }, write_svg, false, true },
};

const char *
export_format_name(size_t index)
{
	return index < COUNT_OF(exporters) ? exporters[index].name : NULL;
}

static bool
is_chosen(const struct exporter *exporter, const struct command_options *options)
{
	if (options->to)
		return strcmp(options->to, exporter->name) == 0;
	for (size_t i = 0; options->output && i < COUNT_OF(exporter->endings); i++)
		if (exporter->endings[i] && ends_with(options->output, exporter->endings[i]))
			return true;
	return !options->output;
}

static const struct exporter *
choose_exporter(const struct command_options *options, struct error *error)
{
	for (size_t i = 0; i < COUNT_OF(exporters); i++)
		if (is_chosen(&exporters[i], options))
			return &exporters[i];
	if (options->to)
		fail(error, "--to: '%s' is not one of", options->to);
	else
		fail(error, "to choose a format, end the name '%s' in one of", options->output);
	for (size_t i = 0; i < COUNT_OF(exporters); i++)
		fail(error, "%s%s %s", error->message, i > 0 ? "," : "",
		     options->to ? exporters[i].name : exporters[i].endings[0]);
	return NULL;
}

bool
check_export(const struct command_options *options, struct error *error)
{
	const struct exporter *exporter = choose_exporter(options, error);

	if (exporter && options->invert && !exporter->inverts)
		return fail(error, "%s cannot be inverted", exporter->name);
	return exporter;
}

static bool
is_among(const struct trace *trace, const char *path)
{
	array_each (file, &trace->files)
		if (is_same_file(path, *file))
			return true;
	return false;
}

bool
may_overwrite(const struct trace *trace, const char *path, bool forced, const char *force,
	      struct error *error)
{
	if (!output_exists(path))
		return true;
	if (is_among(trace, path) || (trace->baseline && is_among(trace->baseline, path)))
		return fail(error, "%s is being read, and is never overwritten", path);
	return forced || fail(error, "%s exists; %s overwrites it", path, force);
}

static bool
write_to(FILE *out, const struct exporter *exporter, const struct report *report,
	 struct progress *progress, struct error *error)
{
	struct buffer why = { 0 };
	struct profile profile;

	if (exporter->is_binary && isatty(fileno(out)))
		return fail(error, "%s is binary: redirect it, or use --output", exporter->name);
	if (!profile_init(&profile, report->trace, NULL, report->selection, progress, error))
		return false;

	bool empty = profile_is_empty(&profile) && profile.magnitude == 0;

	if (empty) {
		explain_no_stacks(&why, report->trace, report->selection, &profile.tally);
		fail(error, "nothing to write: %s", buffer_text(&why));
	} else {
		exporter->write(out, &profile, report);
	}
	profile_discard(&profile);
	buffer_free(&why);
	return !empty && !is_cancelled(progress);
}

bool
export_selection(const struct report *report, const char *force, struct progress *progress,
		 struct error *error)
{
	const struct command_options *options = &report->options;
	const struct exporter *exporter = choose_exporter(options, error);
	struct output_file file;

	if (!exporter)
		return false;
	if (!options->output)
		return write_to(report->output.stream, exporter, report, progress, error);
	if (!may_overwrite(report->trace, options->output, options->force, force, error) ||
	    !output_open(&file, options->output, options->force, error))
		return false;
	if (write_to(file.stream, exporter, report, progress, error))
		return output_commit(&file, error);
	output_abandon(&file);
	return false;
}

bool
report_export(const struct report *report, struct error *error)
{
	return export_selection(report, "--force", report->progress, error);
}

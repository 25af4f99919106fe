/* The commands `top` and `tree`. */
#include "analysis/flat.h"
#include "analysis/functions.h"
#include "analysis/names.h"
#include "analysis/origin.h"
#include "analysis/traced.h"
#include "analysis/tree.h"
#include "report/command.h"

enum {
	INDENT_LIMIT = 40, /* Levels, after which the depth column alone tells. */
};

/* Fails only as profile_init() does: an empty answer is still an answer, with a word on why. */
static bool
start_profile(struct profile *profile, const struct report *report, bool flat, struct error *error)
{
	struct selection selection = command_selection(report);
	struct buffer why = { 0 };

	if (flat ? !profile_init_flat(profile, report->trace, &selection, error)
		 : !profile_init(profile, report->trace, NULL, &selection, NULL, error))
		return false;
	if (profile_is_empty(profile)) {
		explain_no_stacks(&why, report->trace, report->selection, &profile->tally);
		print_notice("%s%s", buffer_text(&why),
			     profile->tally.idle > 0 ? "; --idle counts them" : "");
		buffer_free(&why);
	}
	if (profile->is_diff && !report->output.json) {
		describe_diff(&why, &profile->diff, "->");
		fprintf(report->output.stream, "%s\n\n", buffer_text(&why));
		buffer_free(&why);
	}
	return true;
}

/* A heading that only a diff has. */
static struct heading
diff_heading(const struct profile *profile, const char *key, const char *title)
{
	return profile->is_diff ? (struct heading){ key, title } : (struct heading){ 0 };
}

/* The cells "before" and "after". */
static void
write_sides(struct rows *rows, const struct profile *profile, double before, double change)
{
	rows_value(rows, profile->metric->unit, before);
	rows_value(rows, profile->metric->unit, settle_change(before + change, before));
}

/* No title, and so no column, where the samples are too few for shares to mean much. */
static const char *
share_title(const struct profile *profile)
{
	return profile_has_shares(profile) ? "%" : NULL;
}

static void
write_weight(struct rows *rows, const struct profile *profile, double value)
{
	(profile->is_diff ? rows_change : rows_value)(rows, profile->metric->unit, value);
	rows_share(rows, value, profile->magnitude);
}

static const char *
text_or_null(const struct trace *trace, string_id id)
{
	return id ? trace_text(trace, id) : NULL;
}

/* The cells "file", "line" and "library". */
static void
write_place(struct rows *rows, const struct trace *trace, const struct function *function,
	    string_id file, uint32_t line)
{
	rows_text(rows, text_or_null(trace, file));
	rows_id(rows, line ? (int64_t) line : NONE);
	rows_text(rows, text_or_null(trace, function->library));
}

/* Short names can coincide, so a table adds the package. */
static void
write_label(struct rows *rows, const struct trace *trace, const struct origins *origins,
	    function_id function, struct buffer *label, const char *note)
{
	if (!rows_wants_cell(rows)) {
		rows_none(rows);
		rows_none(rows);
		return;
	}
	rows_text(rows, origin_package(origins, function).text);
	short_name(label, function_name(trace, function));
	rows_printf(rows, "%s%s", buffer_text(label), note);
}

static struct origins *
origins_for_table(const struct report *report)
{
	return report->output.json ? NULL : origins_new(report->trace, report->settings->own);
}

static void
write_functions(const struct report *report, const struct profile *profile)
{
	struct function_list list = list_functions(profile);
	const struct heading headings[] = {
		{ "name", NULL },
		{ "self", "SELF" },
		{ NULL, share_title(profile) },
		diff_heading(profile, "self_before", "BEFORE"),
		diff_heading(profile, "self_after", "AFTER"),
		{ "total", "TOTAL" },
		{ NULL, share_title(profile) },
		diff_heading(profile, "total_before", NULL),
		diff_heading(profile, "total_after", NULL),
		{ trace_has_scripts(report->trace) ? "cost" : NULL,
		  list.has_costs ? "COST" : NULL },
		{ NULL, list.has_costs ? share_title(profile) : NULL },
		{ "file", NULL },
		{ "line", NULL },
		{ "library", NULL },
		{ NULL, "PACKAGE" },
		{ NULL, "FUNCTION" },
	};
	const struct trace *trace = report->trace;
	struct buffer label = { 0 };
	struct origins *origins;
	struct rows *rows;

	sort_functions(&list, report->output.limit ? report->output.limit : list.rows.count);
	origins = origins_for_table(report);
	rows = rows_begin(&report->output, headings, COUNT_OF(headings));
	for (size_t i = 0; i < list.rows.count && rows_next(rows); i++) {
		const struct function_weight *row = &list.rows.items[i];
		const struct function *function = &trace->stacks.functions.items[row->function];

		rows_text(rows, trace_text(trace, function->name));
		write_weight(rows, profile, row->self);
		write_sides(rows, profile, row->before_self, row->self);
		write_weight(rows, profile, row->total);
		write_sides(rows, profile, row->before_total, row->total);
		write_weight(rows, profile, row->cost);
		write_place(rows, trace, function, function->file, function->line);
		buffer_truncate(&label, 0);
		write_label(rows, trace, origins, row->function, &label, "");
	}
	rows_end(rows, list.rows.count);
	buffer_free(&label);
	origins_free(origins);
	function_list_free(&list);
}

bool
report_top(const struct report *report, struct error *error)
{
	struct profile profile;

	if (!start_profile(&profile, report, true, error))
		return false;
	write_functions(report, &profile);
	profile_discard(&profile);
	return true;
}

/* Starts the label of a node with its indentation. `indents` holds that of each of its ancestors.
 */
static void
indent_label(struct buffer *label, struct tree *tree, node_id node, uint8_t *indents)
{
	node_id parent = tree_node(tree, node)->parent;
	uint32_t depth = tree_node(tree, node)->depth;
	bool forks = parent && (tree_has_siblings(tree, node) || tree_has_siblings(tree, parent));

	indents[depth] = (uint8_t) MIN(indents[depth - 1] + forks, INDENT_LIMIT);
	buffer_truncate(label, 0);
	buffer_printf(label, "%*s", indents[depth], "");
}

/* The cells from "inlined_into" to "subcategory". */
static void
write_nature(struct rows *rows, const struct tree *tree, const struct tree_node *node)
{
	const struct trace *trace = tree->profile.trace;
	function_id outer = inlined_into(trace, &node->weight);

	rows_text(rows, outer ? function_name(trace, outer) : NULL);
	if (tree->traced)
		rows_value(rows, UNIT_NANOSECONDS, node->traced);
	else
		rows_none(rows);
	rows_text(rows, text_or_null(trace, node->category.name));
	rows_text(rows, text_or_null(trace, node->category.subcategory));
}

static void
write_tree(const struct report *report, struct tree *tree)
{
	const struct profile *profile = &tree->profile;
	const struct heading headings[] = {
		{ "name", NULL },
		{ "total", "TOTAL" },
		{ NULL, share_title(profile) },
		diff_heading(profile, "total_before", "BEFORE"),
		diff_heading(profile, "total_after", "AFTER"),
		{ "self", "SELF" },
		{ "depth", "DEPTH" },
		{ "inlined", NULL },
		{ "inlined_into", NULL },
		{ "traced_ns", tree->traced ? "TRACED" : NULL },
		{ "category", profile->trace->categories.count > 1 ? "CATEGORY" : NULL },
		{ "subcategory", NULL },
		{ "file", NULL },
		{ "line", NULL },
		{ "library", NULL },
		{ NULL, "PACKAGE" },
		{ NULL, "FUNCTION" },
	};
	const struct trace *trace = report->trace;
	ARRAY(uint8_t) indents = { 0 };
	struct buffer label = { 0 };
	struct origins *origins;
	struct rows *rows;

	origins = origins_for_table(report);
	rows = rows_begin(&report->output, headings, COUNT_OF(headings));
	for (node_id id = tree_next(tree, 0); id && rows_next(rows); id = tree_next(tree, id)) {
		struct tree_node node = *tree_node(tree, id);
		const struct frame *frame = &trace->stacks.frames.items[node.weight.frame];

		rows_text(rows, function_name(trace, node.function));
		write_weight(rows, profile, node.weight.total);
		write_sides(rows, profile, node.weight.before_total, node.weight.total);
		rows_value(rows, profile->metric->unit, node.weight.self);
		rows_id(rows, node.depth - 1);
		rows_boolean(rows, node.weight.marks == CALL_INLINED);
		write_nature(rows, tree, &node);
		write_place(rows, trace, &trace->stacks.functions.items[node.function], frame->file,
			    frame->line);
		array_extend(&indents, node.depth + 1);
		indent_label(&label, tree, id, indents.items);
		write_label(rows, trace, origins, node.function, &label,
			    inlining_note(node.weight.marks));
	}
	rows_end(rows, 0);
	array_free(&indents);
	buffer_free(&label);
	origins_free(origins);
}

bool
report_tree(const struct report *report, struct error *error)
{
	struct profile profile;
	struct tree *tree;

	if (!start_profile(&profile, report, false, error))
		return false;
	tree = tree_new(&profile, report->options.invert);
	tree_set_traced(tree,
			traced_times(report->trace, tree->profile.calls, report->selection, NULL));
	write_tree(report, tree);
	tree_free(tree);
	return true;
}

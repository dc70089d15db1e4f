#include "core/query/trend.h"

#include "core/base/buffer.h"
#include "core/query/figures.h"
#include "core/query/statistics.h"
#include "core/query/system/system.h"
#include "core/query/units.h"

/* With more samples lost, a sampled total would pass for an improvement. */
#define LARGEST_LOST_SHARE 0.02

struct trend {
	const char *metric;
	enum divisor divisor;
	int64_t usual_status;
};

static const json_t *figure_of(const struct trend_run *run, const char *name)
{
	return figures_find(json_object_get(run->digest, "figures"), name);
}

/* A machine's mean needs no scale, and holds however its recording ended. */
static bool is_of_machine(const struct trend *trend, const struct trend_run *run)
{
	return text_equals(json_get_text(figure_of(run, trend->metric), "kind"),
			   SYSTEM_FIGURE_KIND);
}

static bool ended_by(const json_t *digest, enum ending ending)
{
	return text_equals(json_get_text(digest, "ending"), ending_names[ending]);
}

static bool has_exit_status(const json_t *digest)
{
	return ended_by(digest, ENDING_EXITED) || ended_by(digest, ENDING_WHILE_DONE);
}

/* Zero, unless the program always exits with one other status, as diff may. */
static int64_t usual_status(const struct trend_run *runs, size_t count)
{
	int64_t usual = -1;

	for (size_t i = 0; i < count; i++) {
		if (!has_exit_status(runs[i].digest))
			continue;
		if (usual >= 0 && usual != json_get_integer(runs[i].digest, "status"))
			return 0;
		usual = json_get_integer(runs[i].digest, "status");
	}
	return usual;
}

/* One that did less than the others has a fair cost only for each second, or for its own work. */
static bool ending_is_fair(const struct trend *trend, const struct trend_run *run)
{
	if (is_of_machine(trend, run))
		return true;
	if (has_exit_status(run->digest))
		return json_get_integer(run->digest, "status") == trend->usual_status;
	if (ended_by(run->digest, ENDING_SIGNALLED) || ended_by(run->digest, ENDING_NONE))
		return false;
	return json_get_bool(run->digest, "is_window") || trend->divisor == PER_SECOND ||
	       (trend->divisor == PER_WORK && run->work_is_own);
}

static double divisor_of(const struct trend *trend, const struct trend_run *run)
{
	if (is_of_machine(trend, run))
		return 1;
	if (trend->divisor == PER_SECOND)
		return json_get_number(figure_of(run, "elapsed"), "mean") / 1e9;
	return trend->divisor == PER_WORK ? run->work_count : 1;
}

/* Why a run has no figure, or NULL. The caller frees it. */
static char *find_obstacle(const struct trend *trend, const struct trend_run *run)
{
	const json_t *error = json_object_get(run->digest, "error");
	const json_t *figure = figure_of(run, trend->metric);
	bool is_sampled = text_equals(json_get_text(figure, "kind"), "metric");
	double lost_share = json_get_number(run->digest, "lost_share");

	if (run->obstacle)
		return text_copy(run->obstacle);
	if (error || !run->digest)
		return text_copy("Its run file cannot be read");
	if (!ending_is_fair(trend, run))
		return text_format("It %s", json_get_text(run->digest, "text"));
	if (!figure)
		return text_format("It has no %s", trend->metric);
	if (is_sampled && json_get_number(figure, "mean") == 0)
		return text_copy("It has no samples");
	if (is_sampled && lost_share > LARGEST_LOST_SHARE) {
		AUTO_FREE char *share = units_format_share(lost_share);

		return text_format("It lost %s of its samples", share);
	}
	if (divisor_of(trend, run) <= 0)
		return text_format("It has no %s",
				   trend->divisor == PER_WORK ? "work count" : "elapsed time");
	return NULL;
}

static json_t *scaled_member(const json_t *figure, const char *key, double divisor)
{
	const json_t *member = json_object_get(figure, key);

	return json_is_number(member) ? json_quantity(json_number_value(member) / divisor)
				      : json_null();
}

static json_t *point_to_json(const struct trend *trend, const struct trend_run *run)
{
	AUTO_FREE char *obstacle = find_obstacle(trend, run);
	const json_t *figure = obstacle ? NULL : figure_of(run, trend->metric);
	json_t *json = json_object();

	json_object_set_new(json, "value", scaled_member(figure, "mean", divisor_of(trend, run)));
	json_object_set_new(json, "noise", scaled_member(figure, "noise", divisor_of(trend, run)));
	json_object_set_new(json, "executions", scaled_member(figure, "count", 1));
	json_set_text(json, "source", json_get_text(figure, "source"));
	json_set_text(json, "processor", json_get_text(run->digest, "processor"));
	json_set_text(json, "reason", obstacle);
	return json;
}

/* Those of any run, in the order of the latest. */
static json_t *list_metrics(const struct trend_run *runs, size_t count)
{
	json_t *metrics = json_array();

	while (count-- > 0) {
		const json_t *figures = json_object_get(runs[count].digest, "figures");

		for (size_t i = 0; i < json_array_size(figures); i++) {
			const json_t *figure = json_array_get(figures, i);
			const char *name = json_get_text(figure, "name");

			if (!figures_find(metrics, name))
				json_array_append_new(
					metrics,
					json_pack("{s:o, s:o}", "name", json_text(name), "unit",
						  json_text(json_get_text(figure, "unit"))));
		}
	}
	if (json_array_size(metrics) == 0)
		json_array_append_new(
			metrics, json_pack("{s:s, s:s}", "name", CPU_TIME_METRIC, "unit", "ns"));
	return metrics;
}

static struct error *unknown_metric(const json_t *metrics, const char *name)
{
	AUTO(buffer) struct buffer choices = {0};
	struct error *error =
		error_create(ERROR_INVALID, NULL, "These runs have no metric \"%.80s\"", name);

	for (size_t i = 0; i < json_array_size(metrics); i++)
		buffer_format(&choices, "%s%s", i ? ", " : "",
			      json_get_text(json_array_get(metrics, i), "name"));
	return error_with_field(
		error_with_remedy(error, "Choose one of: %s.", buffer_text(&choices)), "metric");
}

struct error *query_trend(const struct trend_run *runs, size_t count,
			  const struct trend_request *request, json_t **out)
{
	AUTO_JSON json_t *metrics = list_metrics(runs, count);
	const json_t *metric = request->metric ? figures_find(metrics, request->metric)
					       : json_array_get(metrics, 0);
	int divisor = request->scale ? text_index(request->scale, divisor_names, DIVISOR_COUNT)
				     : PER_EXECUTION;

	if (!metric)
		return unknown_metric(metrics, request->metric);
	if (divisor < 0 || divisor == PER_TOTAL)
		return error_with_field(
			error_create(ERROR_INVALID, "Choose execution, second or work.",
				     "A trend has no scale \"%.80s\"", request->scale),
			"scale");

	const struct trend trend = {json_get_text(metric, "name"), (enum divisor)divisor,
				    usual_status(runs, count)};
	json_t *points = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(points, point_to_json(&trend, &runs[i]));
	*out = json_pack("{s:O, s:O, s:s, s:f, s:o}", "metric", metric, "metrics", metrics, "scale",
			 divisor_names[divisor], "confidence", CONFIDENCE, "points", points);
	return NULL;
}

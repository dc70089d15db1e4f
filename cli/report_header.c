#include "cli/report_header.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli/repeats.h"
#include "cli/results.h"
#include "cli/wait_report.h"
#include "core/base/buffer.h"
#include "core/profile/facts.h"
#include "core/query/units.h"

#define VISIBLE_STEAL_SHARE 0.01

/* What tells how the summary's metric was sampled: its own event's figures, or the run's. */
static const json_t *sampled_event(const json_t *summary)
{
	const char *name = json_get_text(json_object_get(summary, "metric"), "name");
	const json_t *event;
	size_t index;

	json_array_foreach(json_object_get(json_object_get(summary, "quality"), "events"), index,
			   event) {
		if (text_equals(json_get_text(event, "name"), name))
			return event;
	}
	return NULL;
}

static void print_sampling(const json_t *summary)
{
	const json_t *recording = json_object_get(summary, "recording");
	const json_t *named = sampled_event(summary);
	const char *event =
		named ? json_get_text(named, "name") : json_get_text(recording, "event");
	const char *range = json_get_text(named ? named : recording, "range");
	const char *call_stack = json_get_text(recording, "call_stack");
	double frequency_hz = json_get_number(recording, "frequency_hz");
	AUTO(buffer) struct buffer text = {0};

	buffer_format(&text, "%" PRId64, json_get_integer(summary, "samples"));
	if (event)
		buffer_format(&text, " of %s", event);
	if (json_get_bool(named, "takes_each"))
		buffer_format(&text, ", for %.0f of %.0f counted",
			      json_get_number(named, "sampled"), json_get_number(named, "counted"));
	else if (frequency_hz > 0)
		buffer_format(&text, " at %g Hz", frequency_hz);
	if (range)
		buffer_format(&text, ", range %s", range);
	if (call_stack)
		buffer_format(&text, ", call stacks %s", call_stack);
	results_print_field("Samples", "%s", buffer_text(&text));
}

/* Rounded down, so that only a whole reads as 100%. */
static void add_share(struct buffer *text, const json_t *share, const char *what)
{
	if (json_is_number(share))
		buffer_format(text, ", %g%% %s", floor(1000 * json_number_value(share)) / 10, what);
}

static void print_quality(const json_t *quality)
{
	double accounted_ns = json_get_number(quality, "accounted_ns");
	double sampled_ns = json_get_number(quality, "sampled_ns");
	double steal_share = json_get_number(quality, "steal_share");
	AUTO(buffer) struct buffer text = {0};

	add_share(&text, json_object_get(quality, "complete_stacks"), "complete stacks");
	add_share(&text, json_object_get(quality, "named_samples"), "named");
	if (json_is_number(json_object_get(quality, "lost_samples")))
		buffer_format(&text, ", %.0f lost", json_get_number(quality, "lost_samples"));
	if (json_get_number(quality, "throttles") > 0)
		buffer_format(&text, ", throttled %.0f times",
			      json_get_number(quality, "throttles"));
	if (accounted_ns > 0 && sampled_ns > 0)
		buffer_format(&text, ", %.0f%% of CPU time sampled",
			      100 * sampled_ns / accounted_ns);
	if (steal_share >= VISIBLE_STEAL_SHARE)
		buffer_format(&text, ", %.0f%% steal", 100 * steal_share);
	if (text.size)
		results_print_field("Quality", "%s", buffer_text(&text) + strlen(", "));
}

char *report_selected_part(const json_t *summary)
{
	const char *name = json_get_text(json_object_get(summary, "metric"), "name");
	const json_t *idle = json_object_get(summary, "idle");
	double left_out = json_get_bool(idle, "included") ? 0 : json_get_number(idle, "total");
	size_t index = 0;
	json_t *metric = NULL;

	json_array_foreach(json_object_get(summary, "metrics"), index, metric) {
		/* A range of time cuts waits, and idle ones are not left out by a selection. */
		bool is_whole = json_is_object(idle)
					? json_get_number(summary, "total") + left_out ==
						  json_get_number(metric, "total")
					: json_get_integer(metric, "samples") ==
						  json_get_integer(summary, "samples");

		if (text_equals(json_get_text(metric, "name"), name) && !is_whole)
			return text_format(" selected, %.1f%% of the run",
					   100 * json_get_number(summary, "total") /
						   json_get_number(metric, "total"));
	}
	return NULL;
}

void report_print_run(const json_t *summary, bool is_selection)
{
	const char *target = json_get_text(json_object_get(summary, "run"), "target");
	const char *kind = json_get_text(json_object_get(summary, "recording"), "target");
	const char *simulator = json_get_text(json_object_get(summary, "recording"), "simulator");
	const char *format = facts_imported_format(summary);
	AUTO_FREE char *times = results_times(summary);

	if (target)
		results_print_field(!kind || text_equals(kind, "launch") ? "Command" : "Target",
				    "%s", target);
	if (format)
		results_print_field("Imported", "from %s", format);
	else
		results_print_field("Ending", "%s",
				    json_get_text(json_object_get(summary, "execution"), "text"));
	repeats_print_header(summary, is_selection);
	if (simulator)
		results_print_field("Simulator", "%s", simulator);
	else if (!format)
		results_print_field("Time", "%s", times);
}

void report_print_header(const json_t *summary)
{
	const json_t *metric = json_object_get(summary, "metric");
	const char *source = json_get_text(metric, "source");
	AUTO_FREE char *total = results_value(summary, "total", json_get_text(metric, "unit"));
	AUTO_FREE char *part = report_selected_part(summary);
	AUTO_FREE char *idle = wait_report_idle_text(summary);

	report_print_run(summary, part != NULL);
	if (!json_is_object(json_object_get(summary, "idle")) &&
	    !text_equals(source, "simulated") && !facts_are_summed(summary))
		print_sampling(summary);
	print_quality(json_object_get(summary, "quality"));
	if (json_get_number(summary, "ipc") > 0)
		results_print_field("IPC", "%.2f instructions per cycle",
				    json_get_number(summary, "ipc"));
	if (json_get_text(summary, "region"))
		results_print_field("Region", "\"%s\". The times above are of the whole run",
				    json_get_text(summary, "region"));
	results_print_field("Total", "%s of %s (%s)%s", total, json_get_text(metric, "name"),
			    source, part ? part : "");
	if (idle)
		results_print_field("Idle", "%s", idle);
}

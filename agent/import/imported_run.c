#include "agent/import/imported_run.h"

#include "core/profile/conversion.h"
#include "core/profile/problem.h"
#include "core/query/weighing.h"

enum {
	BATCH_SAMPLES = 1 << 17
};

void imported_run_init(struct imported_run *run, struct binary_finder *finder,
		       struct channel *channel)
{
	*run = (struct imported_run){profile_create(), json_object(), json_array(), finder,
				     channel};
	json_object_set_new(run->profile->facts, "recording", run->recording);
	json_object_set_new(run->profile->facts, "warnings", run->warnings);
	json_object_set_new(run->profile->facts, "run",
			    json_pack("{ss}", "perfboard_version", PERFBOARD_VERSION));
	VECTOR_PUSH(&run->profile->executions, (struct execution){-1, -1, -1, ENDING_IMPORTED});
}

void imported_run_deinit(struct imported_run *run)
{
	profile_destroy(run->profile);
	batch_encoder_deinit(&run->encoder);
}

uint32_t imported_run_add_metric(struct imported_run *run, const char *name, const char *unit)
{
	struct profile *profile = run->profile;
	uint32_t index = (uint32_t)profile->metrics.count;
	AUTO_FREE char *cut = text_format("%.200s", *name ? name : "unnamed");
	AUTO_FREE char *base = text_printable(cut);
	AUTO_FREE char *unique = text_copy(base);

	for (unsigned number = 2; metric_find(profile, unique) != NO_INDEX; number++)
		text_replace(&unique, text_format("%s #%u", base, number));
	VECTOR_PUSH(&profile->metrics,
		    (struct metric){profile_intern(profile, unique), profile_intern(profile, unit),
				    index, SOURCE_MEASURED, 1});
	return index;
}

void imported_run_set_period(struct imported_run *run, uint32_t metric, double period)
{
	struct profile *profile = run->profile;

	json_set_bool(run->recording, "summed", true);
	if (!json_object_get(profile->facts, "periods"))
		json_object_set_new(profile->facts, "periods", json_object());
	if (period > 0)
		json_set_quantity(json_object_get(profile->facts, "periods"),
				  profile_string(profile, profile->metrics.items[metric].name),
				  period);
}

bool imported_run_is_full(const struct imported_run *run, size_t waiting_samples)
{
	return run->profile->samples.count + waiting_samples >= BATCH_SAMPLES;
}

void imported_run_send(struct imported_run *run)
{
	AUTO(buffer) struct buffer batch = {0};

	run->sent_samples += run->profile->samples.count;
	batch_restate(&run->encoder, TABLE_EXECUTIONS, 0);
	batch_restate(&run->encoder, TABLE_METRICS, 0);
	batch_restate(&run->encoder, TABLE_MODULES, 0);
	batch_encode(&run->encoder, run->profile, &batch);
	channel_post(run->channel, message_header(CONVERT_BATCH), &batch);
	channel_drain(run->channel);
}

void imported_run_warn_cut(struct imported_run *run)
{
	problem_add(run->warnings, CUT_FILE_WARNING,
		    "Copy it again, or record again and let the profiler finish.",
		    "The file is truncated, so this is only the part of the profile that it holds");
}

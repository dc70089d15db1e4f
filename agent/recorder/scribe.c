#include "agent/recorder/scribe.h"

#include <sys/prctl.h>

#include "agent/analyses/counters/count_news.h"
#include "agent/analyses/regions/region_reader.h"
#include "agent/analyses/regions/region_warnings.h"
#include "agent/meter/meter_news.h"
#include "agent/process/child.h"
#include "agent/process/descriptors.h"
#include "agent/recorder/control.h"
#include "core/base/clock.h"

struct scribe {
	struct channel *channel;
	struct profile *profile;
	struct batch_encoder encoder;
	struct thread_index threads;
	struct region_reader *markers; /* NULL unless a program is launched */
	struct region_writer regions;
};

static void send_batch(struct scribe *scribe)
{
	AUTO(buffer) struct buffer batch = {0};

	meter_news_sort_readings(scribe->profile);
	batch_encode(&scribe->encoder, scribe->profile, &batch);
	channel_post(scribe->channel, message_header(RECORDER_BATCH), &batch);
}

static void note_cost(struct profile *profile, const struct execution_report *report)
{
	int64_t cpu_ns = report->supervisor_cpu_ns + clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);

	json_object_set_new(profile->facts, "quality",
			    json_pack("{s:I}", "recorder_cpu_ns", (json_int_t)cpu_ns));
}

static void write_regions(struct scribe *scribe, bool has_ended)
{
	AUTO(region_harvest) struct region_harvest harvest = {0};

	if (!scribe->markers)
		return;
	region_reader_harvest(scribe->markers, has_ended, &harvest);
	VECTOR_EACH(thread, &harvest.threads)
		thread->row = thread_index_find(&scribe->threads, harvest.execution, thread->pid,
						thread->tid);
	region_writer_learn(&scribe->regions, &harvest);
	region_writer_write(&scribe->regions, &harvest);
}

static void write_warnings(struct scribe *scribe, const struct message *report)
{
	json_t *warnings = json_copy(json_object_get(report->header, "warnings"));

	region_warnings_add(&scribe->regions, warnings);
	json_object_set_new(scribe->profile->facts, "warnings", warnings);
}

/* Returns whether it was the last. */
static bool take_report(struct scribe *scribe, const struct message *message)
{
	const struct execution_report *report = (const void *)message->payload.bytes;
	struct profile *profile = scribe->profile;
	bool has_ended = report->is_last || report_awaits_next(report);

	VECTOR_RESIZE(&profile->executions, report->index + 1);
	VECTOR_LAST(&profile->executions) = report->execution;
	batch_restate(&scribe->encoder, TABLE_EXECUTIONS, report->index);
	meter_news_apply(message, profile, &scribe->encoder);
	write_regions(scribe, has_ended);
	write_warnings(scribe, message);
	note_cost(profile, report);
	if (has_ended || profile->readings.count || scribe->encoder.next_number == 0)
		send_batch(scribe);
	if (report_awaits_next(report))
		channel_post(scribe->channel, message_header(RECORDER_READY), NULL);
	return report->is_last;
}

static void take_messages(struct scribe *scribe)
{
	bool is_over = false;

	for (struct message message; !is_over && channel_receive(scribe->channel, -1, &message);
	     message_deinit(&message)) {
		if (message_is(&message, RECORDER_BEGIN))
			channel_post(scribe->channel, message_header(RECORDER_READY), NULL);
		else if (message_is(&message, RECORDER_COUNTS))
			count_news_apply(&message, &scribe->threads);
		else
			is_over = take_report(scribe, &message);
		channel_drain(scribe->channel);
	}
}

static struct error *start_reading_markers(struct scribe *scribe, const struct scribe_setup *setup)
{
	const struct region_reader_setup reading = {.channel = setup->markers,
						    .counts = setup->counts};

	if (setup->markers->lack)
		return NULL;
	TRY(account_assume(setup->account));
	return region_reader_start(reading, &scribe->markers);
}

void scribe_run(int channel_fd, const void *argument)
{
	const struct scribe_setup *setup = argument;

	prctl(PR_SET_NAME, "perfboard-rec");
	descriptors_close_except(&(struct descriptor_list){&channel_fd, 1});

	struct scribe scribe = {channel_create(channel_fd), profile_create()};

	scribe.threads = (struct thread_index){scribe.profile, &scribe.encoder};
	scribe.regions = (struct region_writer){scribe.profile, &scribe.encoder, EVIDENCE_OF_LOOKS};
	json_object_update(scribe.profile->facts, setup->facts);

	struct error *error = start_reading_markers(&scribe, setup);

	if (!error)
		take_messages(&scribe);
	child_send_last(scribe.channel, message_header(RECORDER_DONE), error);
	region_reader_destroy(scribe.markers);
	region_writer_deinit(&scribe.regions);
	thread_index_deinit(&scribe.threads);
	batch_encoder_deinit(&scribe.encoder);
	profile_destroy(scribe.profile);
	channel_destroy(scribe.channel);
}

#include "agent/analyses/system/scribe.h"

#include <sys/prctl.h>

#include "agent/meter/meter_news.h"
#include "agent/process/child.h"
#include "agent/process/descriptors.h"
#include "agent/recorder/control.h"
#include "core/base/clock.h"

struct scribe {
	struct channel *channel;
	struct profile *profile;
	struct batch_encoder encoder;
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
	json_object_set(profile->facts, "warnings", json_object_get(message->header, "warnings"));
	note_cost(profile, report);
	if (has_ended || profile->readings.count || scribe->encoder.next_number == 0)
		send_batch(scribe);
	if (report_awaits_next(report))
		channel_post(scribe->channel, message_header(RECORDER_READY), NULL);
	return report->is_last;
}

void scribe_run(int channel_fd, const void *facts)
{
	prctl(PR_SET_NAME, "perfboard-rec");
	descriptors_close_except(&(struct descriptor_list){&channel_fd, 1});

	struct scribe scribe = {channel_create(channel_fd), profile_create()};
	bool is_over = false;

	json_object_update(scribe.profile->facts, (json_t *)facts);
	for (struct message message; !is_over && channel_receive(scribe.channel, -1, &message);
	     message_deinit(&message)) {
		if (message_is(&message, RECORDER_BEGIN))
			channel_post(scribe.channel, message_header(RECORDER_READY), NULL);
		else
			is_over = take_report(&scribe, &message);
		channel_drain(scribe.channel);
	}
	child_send_last(scribe.channel, message_header(RECORDER_DONE), NULL);
	batch_encoder_deinit(&scribe.encoder);
	profile_destroy(scribe.profile);
	channel_destroy(scribe.channel);
}

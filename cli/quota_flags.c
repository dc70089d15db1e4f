#include "cli/quota_flags.h"

#include <math.h>

#include "core/base/quantity.h"
#include "web/credentials.h"

#define DEFAULT_IDLE_TIMEOUT "12h"

enum {
	DEFAULT_MAX_RUNNING = 1,
	DEFAULT_MAX_QUEUED = 1000,
	DEFAULT_MAX_REQUEST_RATE = 2000,
	DEFAULT_MAX_UPLOAD_MB = 1024,
	DEFAULT_MAX_RUN_MEMORY_MB = 2048,
	SIZE_LIMIT_MB = 1 << 20,
	COUNT_LIMIT = 100000
};

/* Leaves *count alone if the flag was not given. */
static struct error *parse_count(const struct usage *usage, const char *flag, const char *text,
				 int64_t *count)
{
	static const struct quantity_unit bare[] = {{"", 1}, {NULL, 0}};
	double number = 0;

	if (!text)
		return NULL;
	if (!quantity_parse(text, bare, &number) || number < 1 || number > COUNT_LIMIT ||
	    number != floor(number))
		return usage_error(usage, "%s takes a whole number from 1 to %d, not \"%s\"", flag,
				   COUNT_LIMIT, text);
	*count = (int64_t)number;
	return NULL;
}

static struct error *parse_idle_timeout(const struct usage *usage, const char *text, int64_t *ms)
{
	if (text_equals(text, "never") || lifetime_parse(text, ms))
		return NULL;
	return usage_error(usage,
			   "--idle-timeout takes a time such as 30m or 12h, or never, not \"%s\"",
			   text);
}

/* Leaves *bytes alone if the flag was not given. */
static struct error *parse_size(const struct usage *usage, const char *flag, const char *text,
				uint64_t *bytes)
{
	static const struct quantity_unit units[] = {{"", 1},	    {"M", 1},	 {"MB", 1},
						     {"MiB", 1},    {"G", 1024}, {"GB", 1024},
						     {"GiB", 1024}, {NULL, 0}};
	double megabytes = 0;

	if (!text)
		return NULL;
	if (!quantity_parse(text, units, &megabytes) || megabytes < 1 || megabytes > SIZE_LIMIT_MB)
		return usage_error(usage, "%s takes a size from 1 MB to 1024 GB, not \"%s\"", flag,
				   text);
	*bytes = (uint64_t)megabytes << 20;
	return NULL;
}

struct error *quota_flags_read(const struct quota_flags *flags, const struct usage *usage,
			       struct server_settings *settings)
{
	const char *idle_timeout = flags->idle_timeout ? flags->idle_timeout : DEFAULT_IDLE_TIMEOUT;

	settings->max_running = DEFAULT_MAX_RUNNING;
	settings->max_queued = DEFAULT_MAX_QUEUED;
	settings->max_request_rate = DEFAULT_MAX_REQUEST_RATE;
	settings->max_upload_bytes = (uint64_t)DEFAULT_MAX_UPLOAD_MB << 20;
	settings->max_run_memory_bytes = (uint64_t)DEFAULT_MAX_RUN_MEMORY_MB << 20;
	TRY(parse_count(usage, "--max-running", flags->max_running, &settings->max_running));
	TRY(parse_count(usage, "--max-queued", flags->max_queued, &settings->max_queued));
	TRY(parse_count(usage, "--max-request-rate", flags->max_request_rate,
			&settings->max_request_rate));
	TRY(parse_size(usage, "--max-upload", flags->max_upload, &settings->max_upload_bytes));
	TRY(parse_size(usage, "--max-run-memory", flags->max_run_memory,
		       &settings->max_run_memory_bytes));
	return parse_idle_timeout(usage, idle_timeout, &settings->idle_timeout_ms);
}

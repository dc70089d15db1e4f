/* The flags of `serve` that say how many, how much and how long. */
#pragma once

#include "cli/flags.h"
#include "web/server.h"

/* As typed; NULL for the default. */
struct quota_flags {
	const char *max_running;
	const char *max_queued;
	const char *max_request_rate;
	const char *max_upload;
	const char *max_run_memory;
	const char *idle_timeout;
};

/* Sets those members of `settings`. */
struct error *quota_flags_read(const struct quota_flags *flags, const struct usage *usage,
			       struct server_settings *settings);

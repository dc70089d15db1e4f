/* Gets the perf map of one process: reads it as it grows, and asks a JVM to write it. */
#pragma once

#include "agent/runtime/jvm_options.h"
#include "agent/runtime/jvm_request.h"
#include "agent/runtime/perf_map_file.h"
#include "agent/runtime/runtime.h"

/* How the processes of a recording come by their maps. */
enum map_policy {
	MAPS_AS_LAUNCHED, /* they were started as the task gave them */
	MAPS_SWITCHED_ON, /* they were started with their maps on, and are ended with the recording
			   */
	MAPS_ON_REQUEST,  /* they ran before the recording, and go on after it */
};

struct map_watch {
	const struct process_view *process; /* borrowed */
	enum map_policy policy;
	enum runtime runtime;
	struct perf_map map;
	struct perf_map_file file;

	/* For a JVM. */
	struct jvm_options options;
	struct jvm_request request;
	bool has_asked;
	bool is_being_ended;
};

void map_watch_init(struct map_watch *watch, const struct process_view *process,
		    enum map_policy policy);

/* Reads what is new, and never waits. */
void map_watch_poll(struct map_watch *watch);

/* At the end of the recording, for a process that may still run. Poll while it is then busy. */
void map_watch_ask_again(struct map_watch *watch);
bool map_watch_is_busy(const struct map_watch *watch);

/* Reads for the last time. The map and the states stay. */
void map_watch_close(struct map_watch *watch);

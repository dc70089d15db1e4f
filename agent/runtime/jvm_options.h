/* The options of a running JVM that matter to a profiler. */
#pragma once

#include "agent/runtime/process_view.h"

struct jvm_options {
	bool are_known;
	bool keeps_frame_pointers;
	bool refuses_attach;
	bool writes_map_at_exit;
};

/* From its environment, its command line and its performance data, which has argument files too. */
struct jvm_options jvm_options_read(const struct process_view *process);

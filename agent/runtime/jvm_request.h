/*
 * Asks a running HotSpot JVM to write its perf map, as `jcmd PID Compiler.perfmap` does. A request
 * goes in steps, and none of them waits.
 */
#pragma once

#include "agent/runtime/process_view.h"

enum jvm_request_state {
	JVM_REQUEST_IDLE,
	JVM_REQUEST_BEGUN,
	JVM_REQUEST_SIGNALLED, /* the JVM is to open its socket */
	JVM_REQUEST_SENT
};

/* All zeros is idle. */
struct jvm_request {
	enum jvm_request_state state;
	bool may_signal;
	int socket; /* while it is sent */
	int64_t deadline_ns;
	const char *failure; /* why the latest request failed, as a clause; or NULL */
};

/* A JVM opens its socket on SIGQUIT. Without `may_signal`, it is asked only if it has done so. */
void jvm_request_begin(struct jvm_request *request, bool may_signal);

/* Returns whether the request is still under way. It ends by itself within some seconds. */
bool jvm_request_step(struct jvm_request *request, const struct process_view *process);

void jvm_request_cancel(struct jvm_request *request, const struct process_view *process);

/* The language runtimes that can list the code they generate, and what makes each of them do so. */
#pragma once

#include "core/base/text.h"

enum runtime {
	RUNTIME_OTHER,
	RUNTIME_PYTHON, /* CPython 3.12 or later */
	RUNTIME_NODE,
	RUNTIME_JVM, /* last, as a process that holds two runtimes counts as the later one */
	RUNTIME_COUNT
};

#define JVM_FRAME_POINTER_FLAG "-XX:+PreserveFramePointer"

struct runtime_description {
	const char *name;
	const char *flags; /* for its command line */
};

extern const struct runtime_description runtime_descriptions[RUNTIME_COUNT];

/* The runtime that a mapped program or library is, by its path. */
enum runtime runtime_of_file(const char *path);

/* Turns on the perf map of every runtime. What the environment sets already stays, and wins. */
void runtime_enable_perf_maps(struct text_list *environment);

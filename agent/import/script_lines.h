/* The lines that `perf script` prints. Parsing cuts a line up, and the results point into it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* "comm pid/tid [cpu] time: period event: rest", of which any part may be left out. */
struct script_header {
	const char *command;
	const char *event; /* or NULL */
	char *rest;
	uint32_t pid;
	uint32_t tid;
	uint32_t cpu;	 /* or NO_INDEX */
	int64_t time_ns; /* or -1 */
	int64_t period;	 /* or -1 */
};

/* "address symbol+0x12 (module)" */
struct script_frame {
	uint64_t address;
	const char *symbol; /* NULL if it is not known */
	const char *module; /* or "" */
	bool is_inlined;
};

/* Whether the line has a time, as only a header does. */
bool script_line_has_time(const char *line);

void script_header_parse(char *line, struct script_header *out);

/* Leaves the line alone unless it is one. */
bool script_frame_parse(char *line, struct script_frame *out);

/* "file.c:12", which -F +srcline prints below a frame. */
bool script_source_parse(char *line, const char **file, uint32_t *number);

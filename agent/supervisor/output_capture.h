/* A program's standard output and error, of which the start and the end are kept. */
#pragma once

#include "agent/process/account.h"
#include "core/base/channel.h"

#define OUTPUT_HEAD_BYTES ((size_t)64 * 1024)
#define OUTPUT_TAIL_BYTES ((size_t)64 * 1024)

struct output_capture {
	int fd; /* to poll; -1 if there is none, or every writer has closed it */
	struct buffer head;
	struct buffer tail;
	uint64_t total_bytes;
	uint64_t posted_bytes;
};

/* Makes the pipe. The caller gives *write_fd to the program, and closes it. */
struct error *output_capture_open(struct output_capture *capture, const struct account *owner,
				  int *write_fd);

/* Reads what is waiting, up to the pipe's size, so that a flood cannot hold up the caller. */
void output_capture_read(struct output_capture *capture);

/* Sends NODE_OUTPUT if there is anything new. */
void output_capture_post(struct output_capture *capture, struct channel *channel);

void output_capture_deinit(struct output_capture *capture);

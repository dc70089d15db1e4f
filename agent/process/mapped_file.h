/*
 * Opening the very file that a process has mapped, even if it was deleted. Only a privileged
 * process can, so a recorder without privilege asks its supervisor over a socket.
 */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "agent/process/launch_plan.h"

struct mapped_file_request {
	uint64_t start;
	uint64_t end; /* 0 asks for the list of mappings */
	uint64_t pid;
	bool is_breakpoint; /* at `start`, in the thread `pid` */
};

struct error *mapped_file_socket_pair(int fds[2]);

/*
 * Tries by itself, and then asks on `socket`. Returns a descriptor to read from, or -1, also for a
 * program that the process's owner may run but not read.
 */
int mapped_file_open(int socket, const struct mapped_file_request *request);

/* The same for /proc/ID/maps. */
int mapped_file_open_maps(int socket, uint32_t id);

/* The same for breakpoint_open(), with errno as after its own try. */
int mapped_file_open_breakpoint(int socket, uint32_t tid, uint64_t runtime_addr);

/* Answers a waiting request. The process must be one that the job's access allows. */
void mapped_file_serve(int socket, const struct job *job);

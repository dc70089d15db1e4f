/* The running processes that a user may attach to. */
#pragma once

#include "agent/process/membership.h"
#include "agent/process/process_access.h"
#include "agent/process/process_stat.h"

struct listed_process {
	struct process_stat stat;
	uid_t uid;
	char *comm;		    /* the kernel's name for it, of 15 bytes at most */
	char *executable;	    /* NULL if it is not known */
	struct text_list arguments; /* the start of its command line */
	int64_t cpu_ns;		    /* its own so far; -1 if it is not known */
	double cpu_share;	    /* CPUs busy of late; NAN if it was not measured */
	struct membership membership;
	char *container; /* its container's name, if that is known */
};

struct process_list {
	VECTOR(struct listed_process) processes;
};

/* Why a process cannot be attached to. */
enum process_obstacle {
	OBSTACLE_NONE,
	OBSTACLE_GONE,
	OBSTACLE_ZOMBIE,
	OBSTACLE_NOT_GRANTED, /* by `access` */
	OBSTACLE_KERNEL,      /* the kernel keeps this process from inspecting it */
	OBSTACLE_PERFBOARD    /* it is this process, or the Perfboard that started it */
};

enum process_obstacle process_find_obstacle(const struct process_access *access, pid_t pid);

/* Fills a zeroed list with the processes that have no obstacle, but for kernel threads. */
void process_list_read(struct process_list *list, const struct process_access *access);
void process_list_deinit(struct process_list *list);
DEFINE_AUTO_DEINIT(process_list)

/* Waits that long, and sets each `cpu_share`. */
void process_list_measure(struct process_list *list, int interval_ms);

/* Sorts the busiest first, and gives as many "processes" of NODE_PROCESSES as fit in the limit. */
json_t *process_list_to_json(struct process_list *list, size_t limit_bytes);

/* Its comm, made whole if the kernel cut it. */
const char *listed_process_name(const struct listed_process *process);

/* An account's name, or else its number. The caller frees it. */
char *process_owner_name(uid_t uid);

/* The private folder that Valgrind writes to. Its account can put anything there. */
#pragma once

#include "agent/process/launch_plan.h"

struct simulation_folder {
	char *path; /* NULL if there is none */
	int fd;
	int log_fd; /* to read Valgrind's messages from, without blocking */
};

/* Makes it and its log, and gives both to the job's account. */
struct error *simulation_folder_create(const struct job *job, struct simulation_folder *out);

/* Appends the names of its files. */
void simulation_folder_list(const struct simulation_folder *folder, struct text_list *names);

/* Removes it with its files, unless that was done. It follows no link, so root may call it. */
void simulation_folder_remove(const struct simulation_folder *folder);

/* Removes it too. */
void simulation_folder_deinit(struct simulation_folder *folder);

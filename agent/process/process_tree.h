/*
 * The descendants of this process. As a subreaper it inherits orphans, so nothing that a program
 * starts can leave the tree, whatever session or group it makes.
 */
#pragma once

#include "agent/process/process_stat.h"
#include "core/base/number_list.h"

void process_tree_become_subreaper(void);

/* Appends the descendants, but not the `spared` processes or theirs. */
void process_tree_list(const struct number_list *spared, struct process_stat_list *list);

/* Sends a signal to each of those, and returns how many there were. */
size_t process_tree_signal(const struct number_list *spared, int signal_number);

/* Kills them all and waits for that, for a few seconds at most. It reaps any child. */
void process_tree_kill(const struct number_list *spared);

/* On the naming thread: from a clue and its named stack to a sample's labels. */
#pragma once

#include "agent/recorder/harvest.h"
#include "agent/waiting/lock_names.h"

struct labeller;

/* Borrows `profile`. The namer has one: see namer_label_wait(). */
struct labeller *labeller_create(struct profile *profile, struct static_namer statics);
void labeller_destroy(struct labeller *labeller);

void labeller_add_clues(struct labeller *labeller, const struct harvest *harvest);

/* A row of `label_sets`. The stack and its locations are in the profile already. */
uint32_t labeller_label(struct labeller *labeller, uint32_t clue, uint32_t stack);

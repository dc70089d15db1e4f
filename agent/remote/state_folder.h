/* The folder in which an agent keeps its identity, and the runs that it has not delivered. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "core/base/text.h"

#define STATE_IDENTITY "identity.json"
#define STATE_JOINING "joining.json" /* the identity that a join under way will give */
#define STATE_SPOOL "spool"

struct error *state_folder_default(char **out);

/* Creates it if need be, makes it private, and locks it for as long as *lock_fd is open. */
struct error *state_folder_claim(const char *folder, int *lock_fd);

/* Replaces a private file whole or not at all. A durable one also outlasts a loss of power. */
struct error *state_file_write(const char *path, const struct buffer *content, bool is_durable);

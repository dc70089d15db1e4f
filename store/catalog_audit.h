/* The audit log: who did what, when and from where. Never give it a secret. */
#pragma once

#include "core/base/text.h"
#include "store/catalog.h"

/* Longer text is cut short. */
#define AUDIT_TEXT_LIMIT_BYTES 500

/* Of each user, and of all strangers together, so that refusals cannot fill the disk. */
#define AUDIT_REFUSALS_KEPT 10000

/* All text is borrowed, and all but the action may be NULL. */
struct audit_entry {
	const char *user_name; /* NULL for a stranger, the shell and the server itself */
	const char *via;       /* "session", "token NAME", "shell ACCOUNT", "schedule", ... */
	const char *address;   /* the client's */
	const char *action;    /* such as "task.create" */
	const char *subject;   /* on what */
	const char *refusal;   /* why it was not done */

	/* Only in entries that are read. */
	int64_t id;
	int64_t at;
};

struct error *catalog_add_audit(struct catalog *catalog, const struct audit_entry *entry);

/* For a command that has changed the catalog from the shell. The format gives the subject. */
struct error *catalog_audit_shell(struct catalog *catalog, const char *action, const char *format,
				  ...) PRINTF_LIKE(3, 4);

enum audit_outcome {
	AUDIT_ANY,
	AUDIT_DONE,
	AUDIT_REFUSED,
	AUDIT_OUTCOME_COUNT
};

/* A member that is NULL or zero lets everything through. */
struct audit_filter {
	const char *user_name; /* in any case */
	const char *action;    /* a whole one, or its part before a dot */
	const char *search;    /* in any of an entry's text, in any case */
	enum audit_outcome outcome;
	int64_t since; /* inclusive */
	int64_t until; /* exclusive */
	int64_t before_id;
};

/* It is called with the catalog locked. Returning false ends the reading. */
typedef bool audit_reader(const struct audit_entry *entry, void *context);

/* Goes from the newest entry to the oldest, and lets others use the catalog in between. */
struct error *catalog_read_audit(struct catalog *catalog, const struct audit_filter *filter,
				 audit_reader *read, void *context);

/* The actions that the log holds, in order. */
struct error *catalog_list_audit_actions(struct catalog *catalog, struct text_list *out);

/* The questions to one node that wait for their replies. The owner's lock guards all of it. */
#pragma once

#include "core/base/json.h"

/* On the stack of the thread that asks. No JSON is shared between that and another. */
struct question {
	int64_t id;
	json_t *unsent; /* its message, until a transport takes that */
	json_t *reply;
	struct question *next;
};

struct questions {
	struct question *first;
	int64_t last_id;
};

/* Consumes the message, and gives it an id. */
void questions_add(struct questions *questions, struct question *question, json_t *message);

/* Takes a question off the list. Without a reply by now, that is an error. */
struct error *questions_conclude(struct questions *questions, struct question *question,
				 json_t **result);

/* Consumes a reply. One that nobody waits for is dropped. */
void questions_answer(struct questions *questions, json_t *reply);

void questions_fail(struct questions *questions, const struct error *reason);

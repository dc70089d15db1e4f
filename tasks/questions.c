#include "tasks/questions.h"

#include "core/profile/node_protocol.h"
#include "tasks/node_claims.h"

void questions_add(struct questions *questions, struct question *question, json_t *message)
{
	*question = (struct question){++questions->last_id, message, .next = questions->first};
	json_set_integer(message, "id", question->id);
	questions->first = question;
}

struct error *questions_conclude(struct questions *questions, struct question *question,
				 json_t **result)
{
	AUTO_JSON json_t *reply = question->reply;
	const json_t *error = json_object_get(reply, "error");
	json_t *answer = json_object_get(reply, "result");
	struct question **place = &questions->first;

	while (*place != question)
		place = &(*place)->next;
	*place = question->next;
	json_decref(question->unsent);
	if (!reply)
		return error_create(
			ERROR_BUSY,
			"Try again. The machine may be overloaded or cut off, or a path "
			"may be on a disk that does not answer.",
			"The node did not answer within %d s", NODE_REPLY_TIMEOUT_S);
	if (json_is_object(error))
		return node_error_read(error);
	*result = json_is_object(answer) ? json_incref(answer) : json_object();
	return NULL;
}

void questions_answer(struct questions *questions, json_t *reply)
{
	int64_t id = json_get_integer(reply, "id");

	for (struct question *question = questions->first; question; question = question->next) {
		if (question->id == id && !question->reply)
			question->reply = TAKE(reply);
	}
	json_decref(reply);
}

void questions_fail(struct questions *questions, const struct error *reason)
{
	for (struct question *question = questions->first; question; question = question->next) {
		if (!question->reply)
			question->reply = json_pack("{s:o}", "error", error_to_json(reason));
	}
}

#include "core/query/executions.h"

#include <math.h>
#include <signal.h>
#include <string.h>

#include "core/query/tally.h"

enum target_kind profile_target(const struct profile *profile)
{
	const char *name = json_get_text(json_object_get(profile->facts, "recording"), "target");
	int kind = text_index(name, target_kind_names, TARGET_KIND_COUNT);

	return kind < 0 ? TARGET_LAUNCH : (enum target_kind)kind;
}

size_t executions_planned(const struct profile *profile)
{
	int64_t repeat = json_get_integer(json_object_get(profile->facts, "task"), "repeat");

	return repeat > (int64_t)profile->executions.count ? (size_t)repeat
							   : profile->executions.count;
}

size_t executions_finished(const struct profile *profile)
{
	size_t count = 0;

	VECTOR_EACH(execution, &profile->executions)
		count += execution_is_whole(execution);
	return count;
}

struct execution execution_telling(const struct profile *profile)
{
	struct execution telling = {.ending = ENDING_NONE};

	VECTOR_EACH(execution, &profile->executions) {
		if (!execution_is_whole(execution))
			return *execution;
		if (telling.ending != ENDING_DURATION)
			telling = *execution;
	}
	if (profile->executions.count < executions_planned(profile))
		telling.ending = ENDING_NONE;
	return telling;
}

static char *signal_text(uint32_t number)
{
	const char *name = number < NSIG ? sigabbrev_np((int)number) : NULL;
	bool is_crash = number == SIGSEGV || number == SIGBUS || number == SIGILL ||
			number == SIGFPE || number == SIGABRT || number == SIGTRAP ||
			number == SIGSYS;

	if (!name)
		return text_format("was killed by signal %u", number);
	return text_format("%s SIG%s (%s)", is_crash ? "crashed with" : "was killed by", name,
			   sigdescr_np((int)number));
}

char *execution_ending_text(const struct execution *execution, enum target_kind target)
{
	bool is_launch = target == TARGET_LAUNCH;

	switch (execution->ending) {
	case ENDING_EXITED:
		return text_format("exited with status %u", execution->status);
	case ENDING_SIGNALLED:
		return signal_text(execution->status);
	case ENDING_DURATION:
		return text_format("%s when the duration was up",
				   is_launch ? "was cut short" : "ended");
	case ENDING_STOPPED:
		return text_copy("was stopped by the user");
	case ENDING_SIZE_LIMIT:
		return text_format("%s at the run's size limit",
				   is_launch ? "was cut short" : "ended");
	case ENDING_TARGET_GONE:
		return text_copy(target == TARGET_SYSTEM
					 ? "ended when the cgroup was removed"
					 : "ended when the last of its processes exited");
	case ENDING_WHILE_DONE:
		return text_format("ended when the while-command exited with status %u",
				   execution->status);
	case ENDING_IMPORTED:
		return text_copy("was profiled by another tool, which does not say how it ended");
	default:
		return text_copy("had not ended when the run was last saved");
	}
}

json_t *execution_ending_to_json(const struct execution *execution, enum target_kind target)
{
	AUTO_FREE char *text = execution_ending_text(execution, target);
	bool has_status = execution->ending == ENDING_EXITED ||
			  execution->ending == ENDING_SIGNALLED ||
			  execution->ending == ENDING_WHILE_DONE;
	json_t *json = json_object();

	json_set_text(json, "ending", ending_names[execution->ending]);
	json_object_set_new(json, "status",
			    has_status ? json_integer(execution->status) : json_null());
	json_set_text(json, "text", text);
	return json;
}

json_t *executions_to_json(const struct profile *profile)
{
	struct execution telling = execution_telling(profile);
	enum target_kind target = profile_target(profile);
	json_t *json = execution_ending_to_json(&telling, target);
	AUTO_FREE char *text =
		text_format("The %s %s", target == TARGET_LAUNCH ? "program" : "recording",
			    json_get_text(json, "text"));
	double elapsed_ns = profile->executions.count ? 0 : NAN;
	double user_ns = elapsed_ns;
	double system_ns = elapsed_ns;

	VECTOR_EACH(execution, &profile->executions) {
		elapsed_ns += time_if_known(execution->elapsed_ns);
		user_ns += time_if_known(execution->user_ns);
		system_ns += time_if_known(execution->system_ns);
	}
	json_set_quantity(json, "elapsed_ns", elapsed_ns);
	json_set_quantity(json, "user_ns", user_ns);
	json_set_quantity(json, "system_ns", system_ns);
	json_set_text(json, "text", text);
	return json;
}

struct counter_sum {
	const struct counter *weakest; /* the part with the least trustworthy source */
	double value;
};

static json_t *counter_to_json(const struct profile *profile, const struct counter_sum *sum)
{
	const struct counter *counter = sum->weakest;
	const char *note = profile_string(profile, counter->note);
	json_t *json = json_object();

	json_set_text(json, "name", profile_string(profile, counter->name));
	json_set_quantity(json, "value", counter->source == SOURCE_UNAVAILABLE ? NAN : sum->value);
	json_set_text(json, "unit", profile_string(profile, counter->unit));
	json_set_text(json, "source", value_source_names[counter->source]);
	json_set_text(json, "note", *note ? note : NULL);
	return json;
}

json_t *counters_to_json(const struct profile *profile)
{
	AUTO_VECTOR VECTOR(struct counter_sum) sums = {0};
	AUTO(map) struct map names = {0};
	json_t *array = json_array();

	VECTOR_EACH(counter, &profile->counters) {
		uint32_t index = group_number(&names, counter->name);

		if (index >= sums.count)
			VECTOR_PUSH(&sums, (struct counter_sum){counter, 0});

		struct counter_sum *sum = &sums.items[index];

		if (counter_is_peak(profile_string(profile, counter->name)))
			sum->value = fmax(sum->value, (double)counter->value);
		else
			sum->value += (double)counter->value;
		if (counter->source > sum->weakest->source)
			sum->weakest = counter;
	}
	VECTOR_EACH(sum, &sums)
		json_array_append_new(array, counter_to_json(profile, sum));
	return array;
}

static double counter_value(const json_t *counters, const char *name)
{
	for (size_t i = 0; i < json_array_size(counters); i++) {
		const json_t *counter = json_array_get(counters, i);

		if (text_equals(json_get_text(counter, "name"), name))
			return json_get_number(counter, "value");
	}
	return 0;
}

json_t *counters_ipc(const json_t *counters)
{
	double instructions = counter_value(counters, "instructions");
	double cycles = counter_value(counters, "cycles");

	return instructions > 0 && cycles > 0 ? json_quantity(instructions / cycles) : json_null();
}

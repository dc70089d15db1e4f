#include "agent/analyses/regions/region_writer.h"

#include "agent/analyses/regions/region_counts.h"
#include "core/profile/wait_index.h"

enum {
	/* Past this many in the run, an execution's regions are counted only over all its threads.
	 */
	COUNT_ROW_LIMIT = 200000
};

void region_writer_learn(struct region_writer *writer, const struct region_harvest *harvest)
{
	VECTOR_EACH(name, &harvest->names)
		VECTOR_PUSH(&writer->names, profile_intern(writer->profile, *name));
	VECTOR_EACH(account, &harvest->accounts)
		VECTOR_PUSH(&writer->accounts,
			    (struct placed_account){account->thread, account->parent,
						    writer->names.items[account->name]});
	VECTOR_EACH(thread, &harvest->threads) {
		while (writer->thread_rows.count <= thread->number)
			VECTOR_PUSH(&writer->thread_rows, NO_INDEX);
		writer->thread_rows.items[thread->number] = thread->row;
	}
	writer->losses = harvest->losses;
}

static uint32_t add_label(struct region_writer *writer, uint32_t rest, uint32_t name)
{
	struct profile *profile = writer->profile;
	uint32_t row = map_get(&writer->labels_by_name, map_pair_key(rest, name));

	if (row == NO_INDEX) {
		const struct label_set set = {profile_intern(profile, REGION_LABEL), name, rest};

		row = (uint32_t)VECTOR_PUSH(&profile->label_sets, set);
		map_put(&writer->labels_by_name, map_pair_key(rest, name), row);
	}
	return row;
}

static uint32_t labels_of(struct region_writer *writer, uint32_t account, uint32_t labels)
{
	uint64_t key = map_pair_key(account, labels);
	uint32_t known = map_get(&writer->labels_by_account, key);
	uint32_t names[REGION_NESTING_LIMIT];
	size_t count = 0;

	if (known != NO_INDEX)
		return known;
	for (uint32_t i = account; i != NO_INDEX; i = writer->accounts.items[i].parent)
		names[count++] = writer->accounts.items[i].name;
	while (count)
		labels = add_label(writer, labels, names[--count]);
	map_put(&writer->labels_by_account, key, labels);
	return labels;
}

static enum wait_reason reason_of(const struct profile *profile, uint32_t labels)
{
	for (uint32_t i = labels; i != NO_INDEX; i = profile->label_sets.items[i].rest) {
		const struct label_set *set = &profile->label_sets.items[i];

		if (text_equals(profile_string(profile, set->key), REASON_LABEL))
			return wait_reason_named(profile_string(profile, set->value));
	}
	return REASON_UNKNOWN;
}

void region_writer_label(struct region_writer *writer, uint32_t account, bool is_wait,
			 struct sample *sample)
{
	if (account >= writer->accounts.count)
		return;
	if (is_wait)
		writer->accounts.items[account]
			.sampled_ns[reason_of(writer->profile, sample->labels)] += sample->weight;
	sample->labels = labels_of(writer, account, sample->labels);
}

static void sum_up(const struct region_writer *writer, const struct region_harvest *harvest,
		   bool is_by_thread, struct region_sums *sums)
{
	sums->slot_count = harvest->refusals.count;
	for (uint32_t i = 0; i < harvest->figures.count; i++) {
		uint32_t number = writer->accounts.items[i].thread;
		bool has_row = is_by_thread && number < writer->thread_rows.count;

		/* The others ended before a start delay did. */
		if (harvest->figures.items[i].calls)
			region_sums_add(sums, writer->accounts.items, i,
					has_row ? writer->thread_rows.items[number] : NO_INDEX,
					harvest);
	}
}

static void write_times(struct region_writer *writer, const struct region_harvest *harvest,
			const struct region_sums *sums)
{
	struct profile *profile = writer->profile;

	while (profile->regions.count &&
	       VECTOR_LAST(&profile->regions).execution == harvest->execution)
		profile->regions.count--;
	batch_restate(writer->encoder, TABLE_REGIONS, profile->regions.count);
	VECTOR_EACH(sum, &sums->all) {
		struct region_time row = region_split(sum, writer->evidence, harvest, profile);

		row.execution = harvest->execution;
		VECTOR_PUSH(&profile->regions, row);
	}
}

/* Only once, and after the execution's other rows, so that those who restate theirs miss these. */
static void write_counts(struct region_writer *writer, const struct region_harvest *harvest,
			 const struct region_sums *by_thread)
{
	AUTO(region_sums) struct region_sums overall = {0};

	sum_up(writer, harvest, false, &overall);
	VECTOR_EACH(sum, &overall.all)
		region_counts_add(sum, harvest, writer->profile);
	VECTOR_EACH(sum, &by_thread->all) {
		if (writer->profile->event_counts.count >= COUNT_ROW_LIMIT)
			writer->uncounted_rows++;
		else if (sum->thread != NO_INDEX)
			region_counts_add(sum, harvest, writer->profile);
	}
}

static void forget_execution(struct region_writer *writer)
{
	vector_deinit(&writer->names);
	vector_deinit(&writer->thread_rows);
	vector_deinit(&writer->accounts);
	map_deinit(&writer->labels_by_account);
}

void region_writer_write(struct region_writer *writer, const struct region_harvest *harvest)
{
	AUTO(region_sums) struct region_sums sums = {0};

	if (harvest->figures.count && harvest->execution < writer->profile->executions.count) {
		sum_up(writer, harvest, true, &sums);
		write_times(writer, harvest, &sums);
		if (harvest->is_last)
			write_counts(writer, harvest, &sums);
	}
	if (harvest->is_last)
		forget_execution(writer);
}

void region_writer_deinit(struct region_writer *writer)
{
	forget_execution(writer);
	map_deinit(&writer->labels_by_name);
}

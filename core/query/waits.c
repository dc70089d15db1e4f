#include "core/query/waits.h"

#include "core/base/memory.h"
#include "core/query/call_sites.h"

/* The wait of a cell that a later sample may continue. */
struct latest_wait {
	const struct sample *sample;
	double length_ns;
};

/* The waits of one thread at one call site, with one set of labels. */
struct cell {
	struct wait_sum sum;
	uint32_t frame;
	uint32_t member;
	uint32_t thread;
	uint32_t syscall;
	enum wait_reason reason;
	struct latest_wait latest;
};

typedef VECTOR(struct cell) cell_list;

/* Sorts cells into the groups of one list. */
struct sorter {
	wait_group_list *groups;
	const uint32_t *line_of_frame;
	struct map places;  /* a group's number to its position */
	struct map threads; /* a position and a thread */
	struct map kinds;   /* a position and a reason, numbered */
	struct map sites;   /* such a number and a line, to the site's position */
};

static void sorter_deinit(struct sorter *sorter)
{
	map_deinit(&sorter->places);
	map_deinit(&sorter->threads);
	map_deinit(&sorter->kinds);
	map_deinit(&sorter->sites);
}
DEFINE_AUTO_DEINIT(sorter)

static void wait_sum_add(struct wait_sum *sum, struct wait_sum part)
{
	sum->total_ns += part.total_ns;
	sum->idle_ns += part.idle_ns;
	sum->waits += part.waits;
	sum->longest_ns = fmax(sum->longest_ns, part.longest_ns);
}

static struct wait_sum weigh_wait(struct weighing *weighing, const struct sample *wait,
				  struct latest_wait *latest)
{
	double value_ns = weighing_value(weighing, wait);
	struct wait_sum sum = {.idle_ns = weighing_is_idle(weighing, wait) ? value_ns : 0};

	weighing->idle_ns += sum.idle_ns;
	if (weighing_leaves_out(weighing, wait))
		return sum;
	amount_add(&weighing->total, (struct amount){value_ns, 1});
	sum.total_ns = value_ns;
	sum.waits = filter_count_waits(&weighing->filter, wait);
	/* Waits that share a sample are taken to be of one length. */
	sum.longest_ns = sum.waits ? value_ns / sum.waits : latest->length_ns + value_ns;
	/* Short waits can be recorded after the first part of a long one that followed them. */
	if (!latest->sample || latest->sample->thread != wait->thread ||
	    latest->sample->time_ns <= wait->time_ns)
		*latest = (struct latest_wait){wait, sum.longest_ns};
	return sum;
}

static cell_list fill_cells(struct weighing *weighing)
{
	const struct profile *profile = weighing->profile;
	const struct wait_index *index = weighing->filter.waits;
	AUTO_FREE uint32_t *sites = stacks_call_sites(profile);
	AUTO(map) struct map kinds = {0};
	AUTO(map) struct map places = {0};
	cell_list cells = {0};

	VECTOR_EACH(wait, &profile->samples) {
		if (wait->metric != index->metric || !weighing_sees(weighing, wait))
			continue;

		struct cell cell = {.frame = sites[weighing_stack(weighing, wait)],
				    .member = label_member(wait, index->metric),
				    .thread = thread_member(profile, wait),
				    .syscall = wait_labels_of(index, wait)->syscall,
				    .reason = wait_labels_of(index, wait)->reason};
		uint32_t kind = group_number(&kinds, map_pair_key(cell.frame, cell.member));
		uint32_t place = group_number(&places, map_pair_key(kind, cell.thread));

		if (place >= cells.count)
			VECTOR_PUSH(&cells, cell);
		wait_sum_add(&cells.items[place].sum,
			     weigh_wait(weighing, wait, &cells.items[place].latest));
	}
	return cells;
}

static void add_to_site(struct sorter *sorter, uint32_t place, const struct cell *cell)
{
	struct wait_group *group = &sorter->groups->items[place];
	uint32_t kind = group_number(&sorter->kinds, map_pair_key(place, cell->reason));
	uint64_t key = map_pair_key(kind, sorter->line_of_frame[cell->frame]);
	uint32_t site = map_get(&sorter->sites, key);

	if (site == NO_INDEX) {
		site = (uint32_t)VECTOR_PUSH(&group->sites,
					     (struct wait_site){.frame = cell->frame,
								.syscall = cell->syscall,
								.reason = cell->reason});
		map_put(&sorter->sites, key, site);
	}
	if (group->sites.items[site].syscall != cell->syscall)
		group->sites.items[site].syscall = 0;
	wait_sum_add(&group->sites.items[site].sum, cell->sum);
}

static void add_to_group(struct sorter *sorter, uint32_t number, const char *name,
			 const struct cell *cell)
{
	uint32_t place = group_number(&sorter->places, number);

	if (place == sorter->groups->count)
		VECTOR_PUSH(sorter->groups, (struct wait_group){.name = name,
								.reason = cell->reason,
								.member = cell->member});

	struct wait_group *group = &sorter->groups->items[place];
	size_t known = sorter->threads.count;

	wait_sum_add(&group->sum, cell->sum);
	if (cell->sum.total_ns == 0)
		return;
	group->reasons_ns[cell->reason] += cell->sum.total_ns;
	if (group->reasons_ns[cell->reason] > group->reasons_ns[group->reason])
		group->reason = cell->reason;
	group->threads +=
		group_number(&sorter->threads, map_pair_key(place, cell->thread)) == known;
	add_to_site(sorter, place, cell);
}

static int compare_sums(const struct wait_sum *left, const struct wait_sum *right)
{
	int order = COMPARE(right->total_ns, left->total_ns);

	return order ? order : COMPARE(right->idle_ns, left->idle_ns);
}

static int compare_sites(const void *left_item, const void *right_item)
{
	const struct wait_site *left = left_item;
	const struct wait_site *right = right_item;
	int order = compare_sums(&left->sum, &right->sum);

	return order ? order
		     : COMPARE(map_pair_key(left->frame, left->reason),
			       map_pair_key(right->frame, right->reason));
}

static int compare_groups(const void *left_item, const void *right_item)
{
	const struct wait_group *left = left_item;
	const struct wait_group *right = right_item;
	int order = compare_sums(&left->sum, &right->sum);

	return order ? order : COMPARE(left->member, right->member);
}

static int compare_threads(const void *left_item, const void *right_item)
{
	const struct waiting_thread *left = left_item;
	const struct waiting_thread *right = right_item;
	int order = COMPARE(right->sum.total_ns, left->sum.total_ns);

	if (!order)
		order = COMPARE(right->times.running_ns, left->times.running_ns);
	return order ? order : COMPARE(left->member, right->member);
}

static void sort_groups(wait_group_list *groups)
{
	VECTOR_EACH(group, groups)
		VECTOR_SORT(&group->sites, compare_sites);
	VECTOR_SORT(groups, compare_groups);
}

static wait_group_list group_cells(const struct profile *profile, const cell_list *cells,
				   const struct groups *lines, enum grouping grouping)
{
	AUTO(groups) struct groups labels = groups_create(profile, grouping);
	wait_group_list groups = {0};
	AUTO(sorter) struct sorter sorter = {&groups, lines->of_member};

	VECTOR_EACH(cell, cells) {
		const char *name = labels.names[cell->member];

		if (grouping == BY_LOCK ? cell->reason == REASON_LOCK : name != NULL)
			add_to_group(&sorter, labels.of_member[cell->member], name, cell);
	}
	sort_groups(&groups);
	return groups;
}

static struct wait_group group_all(const cell_list *cells, const struct groups *lines)
{
	AUTO_VECTOR wait_group_list groups = {0};
	AUTO(sorter) struct sorter sorter = {&groups, lines->of_member};

	VECTOR_EACH(cell, cells)
		add_to_group(&sorter, 0, NULL, cell);
	sort_groups(&groups);
	return groups.count ? groups.items[0] : (struct wait_group){.reason = REASON_UNKNOWN};
}

static void list_threads(struct waits *waits, const cell_list *cells)
{
	size_t count = waits->weighing.profile->threads.count + 1;
	AUTO_FREE struct thread_times *times = thread_times_find(&waits->weighing.filter);
	size_t kept = 0;

	VECTOR_RESIZE(&waits->threads, count);
	VECTOR_EACH(cell, cells) {
		struct waiting_thread *thread = &waits->threads.items[cell->thread];

		wait_sum_add(&thread->sum, cell->sum);
		thread->reasons_ns[cell->reason] += cell->sum.total_ns;
	}
	for (uint32_t i = 0; i < count; i++) {
		struct waiting_thread thread = waits->threads.items[i];

		thread.member = i;
		thread.times = times[i];
		thread_times_add(&waits->times, &times[i]);
		if (thread.sum.total_ns != 0 || thread.sum.idle_ns != 0 || times[i].lifetime_ns > 0)
			waits->threads.items[kept++] = thread;
	}
	waits->threads.count = kept;
	VECTOR_SORT(&waits->threads, compare_threads);
}

struct error *waits_init(struct waits *waits, const struct profile *profile,
			 const struct selection *selection)
{
	struct selection of_waits = *selection;
	uint32_t metric = profile_wait_metric(profile);

	*waits = (struct waits){.is_known = metric != NO_INDEX};
	of_waits.metric = NULL;
	TRY(weighing_init_unsummed(&waits->weighing, profile, &of_waits));
	if (!waits->is_known) {
		waits->weighing.scale = scale_of_metric(profile, NO_INDEX);
		waits->weighing.scale.name = WAIT_TIME_METRIC;
		return NULL;
	}
	waits->weighing.scale = scale_of_metric(profile, metric);

	const struct profile *shaped = waits->weighing.profile;
	AUTO_VECTOR cell_list cells = fill_cells(&waits->weighing);
	AUTO(groups) struct groups lines = groups_create(shaped, BY_LINE);

	waits->all = group_all(&cells, &lines);
	waits->reasons = group_cells(shaped, &cells, &lines, BY_REASON);
	waits->locks = group_cells(shaped, &cells, &lines, BY_LOCK);
	waits->syscalls = group_cells(shaped, &cells, &lines, BY_SYSCALL);
	list_threads(waits, &cells);
	return NULL;
}

static void groups_free(wait_group_list *groups)
{
	VECTOR_EACH(group, groups)
		vector_deinit(&group->sites);
	vector_deinit(groups);
}

void waits_deinit(struct waits *waits)
{
	weighing_deinit(&waits->weighing);
	vector_deinit(&waits->all.sites);
	groups_free(&waits->reasons);
	groups_free(&waits->locks);
	groups_free(&waits->syscalls);
	vector_deinit(&waits->threads);
}

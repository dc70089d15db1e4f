#include "agent/waiting/labeller.h"

#include "agent/waiting/stack_reading.h"
#include "core/base/memory.h"

#define FILE_LOCK_NAME "[file lock]"
#define KERNEL_LOCK_NAME "[kernel lock]"

struct labeller {
	struct profile *profile;
	VECTOR(struct new_clue) clues;
	struct lock_names locks;
	struct map reading_by_stack;
	VECTOR(struct stack_reading) readings;
	struct map labels_by_wait;
	struct string_pool sets;
	VECTOR(uint32_t) row_by_set;
};

struct wait_labels {
	enum wait_reason reason;
	const char *syscall; /* or NULL */
	const char *lock;    /* or NULL */
};

struct labeller *labeller_create(struct profile *profile, struct static_namer statics)
{
	struct labeller *labeller = NEW(struct labeller);

	labeller->profile = profile;
	labeller->locks.statics = statics;
	return labeller;
}

void labeller_destroy(struct labeller *labeller)
{
	if (!labeller)
		return;
	VECTOR_EACH(clue, &labeller->clues)
		free(clue->locked_path);
	vector_deinit(&labeller->clues);
	lock_names_deinit(&labeller->locks);
	map_deinit(&labeller->reading_by_stack);
	vector_deinit(&labeller->readings);
	map_deinit(&labeller->labels_by_wait);
	string_pool_deinit(&labeller->sets);
	vector_deinit(&labeller->row_by_set);
	free(labeller);
}

void labeller_add_clues(struct labeller *labeller, const struct harvest *harvest)
{
	VECTOR_EACH(added, &harvest->clues)
		VECTOR_PUSH(&labeller->clues,
			    (struct new_clue){added->clue, text_copy(added->locked_path)});
}

static const struct stack_reading *reading_of(struct labeller *labeller, uint32_t stack)
{
	uint32_t index = map_get(&labeller->reading_by_stack, stack);

	if (index == NO_INDEX) {
		index = (uint32_t)VECTOR_PUSH(&labeller->readings,
					      stack_reading_of(labeller->profile, stack));
		map_put(&labeller->reading_by_stack, stack, index);
	}
	return &labeller->readings.items[index];
}

/* How far into its lock the futex is. */
static uint32_t word_offset(enum lock_layout layout, const struct clue *clue)
{
	/* pthread_rwlock_t is aligned to 8, and has its readers, phase and writers at 0, 8 and 12.
	 */
	if (layout == LAYOUT_GLIBC_RWLOCK && clue->futex_value < CLUE_LARGE_VALUE)
		return clue->futex_addr % 8 ? 12 : 8;
	return layout == LAYOUT_RUST_WRITER ? sizeof(uint32_t) : 0;
}

static void label_futex(struct labeller *labeller, const struct clue *clue,
			struct futex_purpose purpose, struct wait_labels *labels)
{
	if (purpose.reason != REASON_UNKNOWN)
		labels->reason = purpose.reason;
	else if (clue->facts.futex == FUTEX_USE_RWLOCK)
		purpose.layout = LAYOUT_GLIBC_RWLOCK;
	if (labels->reason != REASON_LOCK)
		return;
	labels->lock = purpose.title ? lock_names_of_title(&labeller->locks, clue, purpose.title)
				     : lock_names_of_futex(&labeller->locks, clue,
							   word_offset(purpose.layout, clue));
}

static int32_t syscall_of(const struct clue *clue, const struct stack_reading *reading)
{
	if (clue->syscall == SYSCALL_NONE)
		return SYSCALL_NONE;
	if (reading->kernel_syscall != SYSCALL_UNKNOWN)
		return reading->kernel_syscall;
	/* The code that first made the call is also there when the kernel restarts it. */
	if (system_call_kind(clue->syscall) == CALL_RESTART &&
	    reading->likely_syscall != SYSCALL_UNKNOWN)
		return reading->likely_syscall;
	return clue->syscall == SYSCALL_UNKNOWN ? reading->likely_syscall : clue->syscall;
}

static struct wait_labels labels_of(struct labeller *labeller, const struct new_clue *known,
				    const struct stack_reading *reading)
{
	const struct clue *clue = &known->clue;
	enum kernel_hint hint = reading->hint > clue->hint ? reading->hint : clue->hint;
	int32_t syscall = syscall_of(clue, reading);
	enum call_kind kind = system_call_kind(syscall);
	struct wait_labels labels = {
		.reason = wait_cause_of(syscall, clue->facts, hint).reason,
		.syscall = hint == HINT_STOPPED ? NULL : system_call_name(syscall),
	};

	if (hint < HINT_MEMORY && (kind == CALL_FUTEX || hint == HINT_FUTEX))
		label_futex(labeller, clue, reading->futex, &labels);
	else if (labels.reason == REASON_LOCK && known->locked_path)
		labels.lock = known->locked_path;
	else if (labels.reason == REASON_LOCK)
		labels.lock = hint == HINT_KERNEL_LOCK ? KERNEL_LOCK_NAME : FILE_LOCK_NAME;
	return labels;
}

static uint32_t add_label(struct labeller *labeller, uint32_t rest, const char *key,
			  const char *value)
{
	struct profile *profile = labeller->profile;

	if (!value)
		return rest;

	const struct label_set set = {profile_intern(profile, key), profile_intern(profile, value),
				      rest};
	uint32_t index = string_pool_intern_bytes(&labeller->sets, &set, sizeof(set));

	if (index == labeller->row_by_set.count) {
		VECTOR_PUSH(&labeller->row_by_set, (uint32_t)profile->label_sets.count);
		VECTOR_PUSH(&profile->label_sets, set);
	}
	return labeller->row_by_set.items[index];
}

uint32_t labeller_label(struct labeller *labeller, uint32_t clue, uint32_t stack)
{
	uint32_t index = clue & ~CLUE_ESTIMATED;
	uint64_t key = map_pair_key(clue, index < CLUE_FIXED_COUNT ? 0 : stack);
	uint32_t row = map_get(&labeller->labels_by_wait, key);
	struct wait_labels labels = {index == CLUE_RUNNABLE ? REASON_CPU : REASON_UNKNOWN};

	if (row != NO_INDEX)
		return row;
	if (index >= CLUE_FIXED_COUNT)
		labels = labels_of(labeller, &labeller->clues.items[index - CLUE_FIXED_COUNT],
				   reading_of(labeller, stack));
	row = add_label(labeller, NO_INDEX, REASON_LABEL, wait_reason_names[labels.reason]);
	row = add_label(labeller, row, SYSCALL_LABEL, labels.syscall);
	row = add_label(labeller, row, LOCK_LABEL, labels.lock);
	row = add_label(labeller, row, ATTRIBUTION_LABEL,
			clue == index ? NULL : ESTIMATED_ATTRIBUTION);
	map_put(&labeller->labels_by_wait, key, row);
	return row;
}

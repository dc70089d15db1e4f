#include "core/findings/triage_time.h"

#include <math.h>

/* With user code on this much of its CPUs, no wait beside it holds a program up. */
#define SATURATED_SHARE 0.85

/* Threads that are on a CPU for less than this are held up by their sockets and timers. */
#define WAITING_DUTY (1.0 / 3)

/* fmax() takes the other of a number and NAN. */
static double or_zero(double value)
{
	return fmax(value, 0);
}

static double sum_reasons(const double *values)
{
	double sum = 0;

	for (size_t reason = 0; reason < REASON_COUNT; reason++)
		sum += values[reason];
	return sum;
}

double time_blocked_ns(const struct triage_figures *figures, size_t reason)
{
	double sum_ns = 0;

	for (size_t i = 0; i < figures->phase_count; i++)
		sum_ns += figures->phases[i].blocked_ns[reason];
	return sum_ns;
}

double time_share(const struct time_division *division, size_t first, size_t last)
{
	double sum_ns = 0;

	for (size_t part = first; part <= last; part++)
		sum_ns += division->ns[part];
	return division->whole_ns > 0 ? sum_ns / division->whole_ns : 0;
}

/* Steal is known for the machine only, and falls on programs as they use its CPUs. */
static double stolen_ns(const struct triage_figures *figures)
{
	double cpu_ns = figures->user_ns + figures->system_ns;

	return or_zero(figures->machine.steal_ns * cpu_ns / fmax(figures->machine.busy_ns, cpu_ns));
}

/*
 * Gives the stalls their parts, and returns the rest of the elapsed time. Looks at threads only
 * estimate a stall, so the kernel's exact count of their active time bounds it from both sides.
 */
static double divide_stalls(const struct triage_figures *figures, struct time_division *division)
{
	double cpu_ns = figures->user_ns + figures->system_ns;
	double busy_ns = cpu_ns + fmax(or_zero(figures->queue_ns), figures->throttled_ns);
	double stalled_ns[REASON_COUNT] = {0};

	for (size_t i = 0; i < figures->phase_count; i++) {
		for (size_t reason = 0; reason < REASON_COUNT; reason++)
			stalled_ns[reason] += figures->phases[i].stalled_ns[reason];
	}

	double seen_ns = sum_reasons(stalled_ns);
	double least_ns = fmax((cpu_ns + or_zero(figures->queue_ns)) / figures->threads,
			       cpu_ns / figures->cpus);
	double active_ns = fmin(figures->elapsed_ns - seen_ns, busy_ns + stolen_ns(figures));

	if (figures->states_source != SOURCE_MEASURED)
		active_ns = fmax(active_ns, least_ns);
	active_ns = fmin(or_zero(active_ns), figures->elapsed_ns);

	double rest_ns = figures->elapsed_ns - active_ns;
	bool is_estimate = figures->states_source == SOURCE_ESTIMATED;

	division->stalled_ns =
		is_estimate && rest_ns < 1.5 * seen_ns ? rest_ns : fmin(rest_ns, seen_ns);
	division->ns[PART_UNKNOWN] = rest_ns - division->stalled_ns;
	for (size_t reason = 0; reason < REASON_COUNT && seen_ns > 0; reason++)
		division->ns[PART_BLOCKED + reason] =
			division->stalled_ns * stalled_ns[reason] / seen_ns;
	return active_ns;
}

/*
 * Sets the thread time of running and of being kept from it. Waiting behind the program's own
 * threads costs it nothing: it lost only what others took of CPUs that it could have used.
 */
static void weigh_activity(const struct triage_figures *figures, double active_ns,
			   struct time_division *division, double *weights)
{
	double cpu_ns = figures->user_ns + figures->system_ns;
	double queue_ns = or_zero(figures->queue_ns);

	weights[PART_USER] = figures->user_ns;
	weights[PART_KERNEL] = figures->system_ns;
	weights[PART_STOLEN] = stolen_ns(figures);
	weights[PART_THROTTLED] =
		fmin(or_zero(figures->throttled_ns), fmax(queue_ns, active_ns - cpu_ns));
	queue_ns = or_zero(queue_ns - weights[PART_THROTTLED]);

	double room_ns =
		figures->cpus * active_ns - cpu_ns - weights[PART_THROTTLED] - weights[PART_STOLEN];
	/* While any thread waited and none ran, it was not behind its own. */
	double surely_ns = active_ns - cpu_ns - weights[PART_THROTTLED] - weights[PART_STOLEN];

	weights[PART_CROWDED] =
		or_zero(fmin(queue_ns, fmax(surely_ns, fmin(room_ns, division->others_ns))));
	division->own_queue_ns = queue_ns - weights[PART_CROWDED];
}

/*
 * Which waits hold a program up even while another of its threads runs. Nobody waits for a lock, a
 * disk or memory for want of work, but housekeeping threads do sleep, and listen on sockets.
 */
static void choose_rivals(const struct profile *profile, const struct triage_figures *figures,
			  double active_ns, bool *rivals)
{
	double cpu_ns = figures->user_ns + figures->system_ns;
	double ready_ns = cpu_ns + or_zero(figures->queue_ns);
	bool has_network = time_blocked_ns(figures, REASON_NETWORK) > 2 * ready_ns;
	bool has_sleep = time_blocked_ns(figures, REASON_SLEEP) > 2 * ready_ns;

	if (figures->user_ns >= SATURATED_SHARE * figures->cpus * active_ns)
		return;
	rivals[REASON_LOCK] = true;
	rivals[REASON_DISK] = true;
	rivals[REASON_MEMORY] = true;
	if ((has_network || has_sleep) && figures->threads > 2 &&
	    triage_worker_duty(profile, figures) * ready_ns / cpu_ns < WAITING_DUTY) {
		rivals[REASON_NETWORK] = has_network;
		rivals[REASON_SLEEP] = has_sleep;
	}
}

/*
 * Sets the share of the active time that goes to each rival. It goes phase by phase, so that a
 * moment with a hundred waiting threads counts for no more than that moment.
 */
static void share_rivals(const struct triage_figures *figures, const bool *rivals, double stretch,
			 double *shares)
{
	double all_active_ns = 0;

	for (size_t i = 0; i < figures->phase_count; i++) {
		const struct phase *phase = &figures->phases[i];
		double active_ns = or_zero(phase->wall_ns - sum_reasons(phase->stalled_ns));
		double waits_ns[REASON_COUNT] = {0};

		for (size_t reason = 0; reason < REASON_COUNT; reason++) {
			if (rivals[reason])
				waits_ns[reason] = or_zero(phase->blocked_ns[reason] -
							   phase->stalled_ns[reason]) *
						   active_ns / phase->wall_ns;
		}

		double threads_ns =
			fmax(active_ns, phase->cpu_ns * stretch) + sum_reasons(waits_ns);

		for (size_t reason = 0; reason < REASON_COUNT && threads_ns > 0; reason++)
			shares[reason] += active_ns * waits_ns[reason] / threads_ns;
		all_active_ns += active_ns;
	}
	for (size_t reason = 0; reason < REASON_COUNT && all_active_ns > 0; reason++)
		shares[reason] /= all_active_ns;
}

static void divide_elapsed(const struct profile *profile, const struct triage_figures *figures,
			   struct time_division *division)
{
	double active_ns = divide_stalls(figures, division);
	double weights[PART_BLOCKED] = {0};
	bool rivals[REASON_COUNT] = {0};
	double shares[REASON_COUNT] = {0};
	double weight = 0;

	division->whole_ns = figures->elapsed_ns;
	weigh_activity(figures, active_ns, division, weights);
	for (size_t part = 0; part < PART_BLOCKED; part++)
		weight += weights[part];
	if (weight <= 0) {
		division->ns[PART_UNKNOWN] += active_ns;
		return;
	}
	choose_rivals(profile, figures, active_ns, rivals);
	share_rivals(figures, rivals, weight / fmax(1, figures->user_ns + figures->system_ns),
		     shares);
	for (size_t reason = 0; reason < REASON_COUNT; reason++)
		division->ns[PART_BLOCKED + reason] += active_ns * shares[reason];
	for (size_t part = 0; part < PART_BLOCKED; part++)
		division->ns[part] =
			active_ns * or_zero(1 - sum_reasons(shares)) * weights[part] / weight;
}

/* What is known of the whole machine only goes to the chosen CPUs in proportion. */
static void divide_cpus(const struct triage_figures *figures, struct time_division *division)
{
	double cpus = fmax(figures->cpus, 1);
	double part = fmin(1, cpus / figures->machine.cpus);
	const struct {
		size_t part;
		double ns;
	} claims[] = {
		{PART_USER, figures->user_ns},
		{PART_KERNEL, figures->system_ns},
		{PART_STOLEN, figures->machine.steal_ns * part},
		{PART_BLOCKED + REASON_DISK, figures->machine.iowait_ns * part},
		{PART_IDLE, INFINITY},
	};
	double cpu_ns = figures->user_ns + figures->system_ns;
	double left_ns = fmax(figures->elapsed_ns * cpus, cpu_ns);

	division->whole_ns = left_ns;
	for (size_t i = 0; i < ARRAY_LENGTH(claims); i++) {
		division->ns[claims[i].part] = fmin(left_ns, or_zero(claims[i].ns));
		left_ns -= division->ns[claims[i].part];
	}
	division->sources[PART_BLOCKED + REASON_DISK] = SOURCE_ESTIMATED;
}

void time_divide(const struct profile *profile, const struct triage_figures *figures,
		 struct time_division *division)
{
	double others_ns = figures->machine.busy_ns - figures->user_ns - figures->system_ns -
			   figures->machine.recorder_ns;

	*division = (struct time_division){.others_ns = others_ns < 0 ? 0 : others_ns};
	division->sources[PART_STOLEN] = SOURCE_ESTIMATED;
	division->sources[PART_UNKNOWN] = SOURCE_UNAVAILABLE;
	if (figures->is_of_cpus) {
		divide_cpus(figures, division);
		return;
	}
	divide_elapsed(profile, figures, division);
	for (size_t reason = 0; reason < REASON_COUNT; reason++)
		division->sources[PART_BLOCKED + reason] = figures->states_source;
	if (figures->queue_source != SOURCE_MEASURED || division->own_queue_ns > 0)
		division->sources[PART_CROWDED] = SOURCE_ESTIMATED;
}

/* What counted or simulated events say of why the CPU is slow. Every metric set has these names. */
#include "core/findings/miss_sites.h"
#include "core/findings/rules.h"
#include "core/findings/verdict.h"
#include "core/query/counters/count_sheet.h"
#include "core/query/units.h"

/* With fewer, the loader and cold caches decide every ratio. */
#define LEAST_INSTRUCTIONS 1e7
#define LEAST_CYCLES 2e8

/* A CPU that does this well has hidden its misses, however many there are. */
#define HEALTHY_IPC 1.5
#define LOW_IPC 0.6

/* A part of the pipeline is named as the cause from this share on. */
#define LEADING_SHARE 0.3

#define SCATTERED_ADVICE                                                                           \
	"Walk memory in the order in which it lies: swap the loops, or work on tiles that fit in " \
	"the cache. Replace chains of pointers with arrays."
#define FOOTPRINT_ADVICE                                                                           \
	"Make the data smaller, keep what is used together in one place, or finish with one part " \
	"before the next."

struct symptom {
	const char *kind;
	const char *title;
	const char *ratio; /* a metric, whose formula begins with the event of a miss */
	double least_ratio;
	double least_mpki;    /* misses for each 1000 instructions */
	const char *accesses; /* the simulated event that tells scattered misses from others */
	const char *what;     /* completes "12% of" */
	const char *advice;
};

/* Of one kind, only the first that holds is told. docs/findings.md gives the thresholds' reasons.
 */
static const struct symptom symptoms[] = {
	{"cache-misses", "Cache misses", "l1d-load-miss-ratio", 0.08, 30, "L1-dcache-loads",
	 "loads miss the L1 cache", SCATTERED_ADVICE},
	{"cache-misses", "Cache misses", "l1d-store-miss-ratio", 0.2, 30, "L1-dcache-stores",
	 "stores miss the L1 cache", SCATTERED_ADVICE},
	{"cache-misses", "Cache misses", "llc-load-miss-ratio", 0.2, 10, "L1-dcache-loads",
	 "the loads that reach the last level of cache go on to memory", FOOTPRINT_ADVICE},
	{"tlb-misses", "TLB misses", "dtlb-load-miss-ratio", 0.02, 10, NULL,
	 "loads have to look up their page",
	 "Keep related data on fewer pages, or use huge pages (MADV_HUGEPAGE)."},
	{"branch-misses", "Mispredicted branches", "branch-miss-ratio", 0.12, 30, NULL,
	 "branches are mispredicted",
	 "Give the condition a pattern, as by sorting the data, or compute the result without a "
	 "branch."},
};

static const struct {
	const char *metric;
	const char *cause;
	const char *advice;
} pipeline_causes[] = {
	{"backend-bound", "waiting for data or for a unit", FOOTPRINT_ADVICE},
	{"frontend-bound", "waiting for instructions",
	 "Make the hot code smaller and keep it together, as profile-guided optimisation does."},
	{"bad-speculation", "work that was thrown away after a wrong guess",
	 "Find the branches that are mispredicted, and give them a pattern or remove them."},
	{"backend-stalls", "waiting for data or for a unit", FOOTPRINT_ADVICE},
	{"frontend-stalls", "waiting for instructions",
	 "Make the hot code smaller and keep it together, as profile-guided optimisation does."},
};

static double value_of(const struct count_sheet *sheet, const char *name)
{
	const struct derived_metric *metric = metric_set_find(&sheet->set, name);

	return metric ? count_sheet_metric(sheet, metric, NULL).value : NAN;
}

static void add_metric_evidence(struct finding *finding, const struct count_sheet *sheet,
				const char *name)
{
	const struct derived_metric *metric = metric_set_find(&sheet->set, name);
	struct outcome outcome =
		metric ? count_sheet_metric(sheet, metric, NULL) : outcome_unavailable(NULL);

	if (!metric || !isfinite(outcome.value))
		return;

	AUTO_FREE char *value = derived_metric_format(outcome.value, metric->unit);

	finding_add_evidence(finding, "%s: %s (%s, %s).", metric->label, value,
			     metric->formula_text, value_source_names[outcome.source]);
}

static void add_sites(struct finding *finding, const struct profile *profile,
		      const struct blame *blame, double misses)
{
	for (size_t i = 0; i < blame->site_count; i++) {
		AUTO_FREE char *place = place_text(profile, blame->sites[i].place);
		AUTO_FREE char *share = units_format_share(blame->sites[i].cost.value / misses);

		finding_add_evidence(finding, "%s has %s of them.", place, share);
	}
}

/* Completes the text with the line, or says how to find it. */
static void locate(struct finding *finding, const struct profile *profile, const char *event,
		   const struct blame *blame)
{
	if (blame->site_count) {
		AUTO_FREE char *place = place_text(profile, blame->sites[0].place);

		text_replace(&finding->text,
			     text_format("%s, most of all in %s.", finding->text, place));
		finding_set_place(finding, profile, blame->sites[0].place);
		finding_set_parameter(finding, "metric", event);
		return;
	}
	text_replace(&finding->text, text_format("%s.", finding->text));
	finding->view = "counters";
	if (metric_find(profile, event) == NO_INDEX)
		text_replace(&finding->advice,
			     text_format("%s To find the line, record with --event %s.",
					 finding->advice, event));
}

static bool check_symptom(const struct count_sheet *sheet, const struct symptom *symptom,
			  struct findings *findings)
{
	const struct profile *profile = sheet->profile;
	const struct derived_metric *ratio = metric_set_find(&sheet->set, symptom->ratio);
	const char *event = ratio ? ratio->formula.events.items[0] : "";
	double instructions = counts_event_value(&sheet->whole, "instructions");
	double misses = counts_event_value(&sheet->whole, event);
	double least_misses = symptom->least_mpki * instructions / 1000;
	bool is_simulated = sheet->whole.is_simulated;

	if (!(value_of(sheet, symptom->ratio) >= symptom->least_ratio && misses >= least_misses))
		return false;

	struct blame blame = is_simulated && symptom->accesses
				     ? blame_scattered_misses(profile, event, symptom->accesses)
				     : blame_event(profile, event);

	if (is_simulated && symptom->accesses && blame.total.value < least_misses)
		return false;

	struct finding *finding = finding_add(findings, symptom->kind, symptom->title, NAN);
	AUTO_FREE char *share = units_format_share(value_of(sheet, symptom->ratio));
	AUTO_FREE char *count = units_format(misses, "count");

	finding->text = text_format("%s%s of %s", is_simulated ? "In the simulation, " : "", share,
				    symptom->what);
	finding->advice = text_copy(symptom->advice);
	finding->details = json_pack("{so}", "event", json_text(event));
	add_metric_evidence(finding, sheet, symptom->ratio);
	add_metric_evidence(finding, sheet, "ipc");
	finding_add_evidence(finding, "There were %s %s, which is %.0f for each 1000 instructions.",
			     count, event, 1000 * misses / instructions);
	add_sites(finding, profile, &blame, is_simulated ? misses : blame.total.value);
	locate(finding, profile, event, &blame);
	return true;
}

/* The index of the largest, or -1 if none is large. Slots tell more than stalled cycles do. */
static int leading_cause(const struct count_sheet *sheet)
{
	bool has_slots = isfinite(value_of(sheet, "backend-bound"));
	double most = LEADING_SHARE;
	int leader = -1;

	for (size_t i = 0; i < ARRAY_LENGTH(pipeline_causes); i++) {
		double share = value_of(sheet, pipeline_causes[i].metric);

		if (share >= most &&
		    has_slots != text_ends_with(pipeline_causes[i].metric, "-stalls")) {
			most = share;
			leader = (int)i;
		}
	}
	return leader;
}

/* `symptom` is the first that was found, or NULL. */
static void report_low_ipc(const struct count_sheet *sheet, const struct symptom *symptom,
			   struct findings *findings)
{
	struct finding *finding = finding_add(findings, "low-ipc", "Low IPC", NAN);
	AUTO_FREE char *claim = text_format("The CPU completes only %.2f instructions per cycle",
					    value_of(sheet, "ipc"));
	int cause = leading_cause(sheet);

	finding->view = "counters";
	add_metric_evidence(finding, sheet, "ipc");
	for (size_t i = 0; i < ARRAY_LENGTH(pipeline_causes); i++)
		add_metric_evidence(finding, sheet, pipeline_causes[i].metric);
	if (cause >= 0) {
		AUTO_FREE char *share =
			units_format_share(value_of(sheet, pipeline_causes[cause].metric));

		finding->text = text_format("%s: %s of its time goes to %s.", claim, share,
					    pipeline_causes[cause].cause);
		finding->advice =
			text_copy(symptom ? symptom->advice : pipeline_causes[cause].advice);
	} else if (symptom) {
		AUTO_FREE char *share = units_format_share(value_of(sheet, symptom->ratio));

		finding->text =
			text_format("%s, probably because %s of %s.", claim, share, symptom->what);
		finding->advice = text_copy(symptom->advice);
	} else {
		finding->text = text_format("%s, and what was counted does not say why.", claim);
		finding->advice = text_copy("Count with --metrics pipeline,cache,tlb. If those are "
					    "quiet too, look for divisions and atomic operations.");
	}
}

/* Caches are cold after each wait, and what little such a program runs is not its problem. */
static bool mostly_waits(const struct survey *survey)
{
	return survey->verdict && (survey->verdict->kind == VERDICT_WAIT_BOUND ||
				   survey->verdict->kind == VERDICT_IDLE);
}

void find_counted(const struct survey *survey, struct findings *findings)
{
	AUTO(count_sheet) struct count_sheet sheet = {0};
	const struct symptom *first = NULL;
	const char *told = NULL;

	if (!profile_has_named_events(survey->profile))
		return;
	count_sheet_init(&sheet, survey->profile, NO_INDEX, NULL);

	double executions = (double)survey->profile->executions.count;
	double cycles = counts_event_value(&sheet.whole, "cycles");
	double ipc = counts_event_value(&sheet.whole, "instructions") / cycles;

	if (!(counts_event_value(&sheet.whole, "instructions") >=
	      LEAST_INSTRUCTIONS * executions) ||
	    cycles < LEAST_CYCLES * executions || ipc >= HEALTHY_IPC || mostly_waits(survey))
		return;
	for (const struct symptom *symptom = symptoms; symptom < symptoms + ARRAY_LENGTH(symptoms);
	     symptom++) {
		if (text_equals(told, symptom->kind) || !check_symptom(&sheet, symptom, findings))
			continue;
		told = symptom->kind;
		first = first ? first : symptom;
	}
	if (value_of(&sheet, "ipc") < LOW_IPC)
		report_low_ipc(&sheet, first, findings);
}

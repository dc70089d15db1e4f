#include "core/profile/task_options.h"

#include <limits.h>

#define MEMBER(name) .field = #name, .offset = offsetof(struct task_spec, name)
#define ARGUMENTS_LIMIT_BYTES (128 * 1024)
#define FOR_LAUNCH (1U << TARGET_LAUNCH)
#define FOR_ATTACH (1U << TARGET_ATTACH)
#define FOR_SYSTEM (1U << TARGET_SYSTEM)
#define IN_HOTSPOT (1U << ANALYSIS_HOTSPOT)
#define IN_COUNTERS (1U << ANALYSIS_COUNTERS)
#define IN_TARGETED (~(1U << ANALYSIS_SYSTEM))	 /* every analysis of a program */
#define IN_PROFILES (IN_TARGETED & ~IN_COUNTERS) /* every analysis that takes samples */
#define NAMES_LIMIT_BYTES 8192
#define WEEK_S (7 * 24 * 3600)

static const struct option_choice analyses[ANALYSIS_COUNT + 1] = {
	[ANALYSIS_HOTSPOT] = {"hotspot", "Hotspot functions",
			      "Which functions and lines use the CPU?"},
	[ANALYSIS_WAIT] = {"wait", "Waits and locks", "Where do threads wait, and for what?"},
	[ANALYSIS_SYSTEM] = {"system", "System overview",
			     "How busy is the machine, and with what?"},
	[ANALYSIS_COUNTERS] = {"counters", "Counters and caches",
			       "Why is it slow: cache misses, branches, stalls?"},
	[ANALYSIS_MEMORY] = {"memory", "Memory access",
			     "Is there false sharing, or a walk by columns?"},
};

static const struct option_choice call_stacks[CALL_STACK_COUNT + 1] = {
	[CALL_STACK_DWARF] = {.value = "dwarf", .label = "DWARF"},
	[CALL_STACK_FP] = {.value = "fp", .label = "Frame pointer"},
	[CALL_STACK_NONE] = {.value = "none", .label = "Off"},
};

static const struct option_choice ranges[RANGE_COUNT + 1] = {
	[RANGE_ALL] = {.value = "all", .label = "User and kernel"},
	[RANGE_USER] = {.value = "user", .label = "User mode"},
	[RANGE_KERNEL] = {.value = "kernel", .label = "Kernel mode"},
};

const struct task_option task_options[] = {
	{
		MEMBER(analysis),
		.flag = "analysis",
		.placeholder = "NAME",
		.label = "Analysis",
		.help = "What to find out.",
		.kind = OPTION_CHOICE,
		.choices = analyses,
	},
	{
		MEMBER(command),
		.label = "Application path",
		.help = "The program to start. Build it with -g to see source lines.",
		.kind = OPTION_COMMAND,
		.targets = FOR_LAUNCH,
		.maximum = ARGUMENTS_LIMIT_BYTES,
	},
	{
		MEMBER(arguments),
		.label = "Arguments",
		.help = "Quoted as in a shell. No shell runs, so $, *, | and > are plain text.",
		.kind = OPTION_WORDS,
		.targets = FOR_LAUNCH,
		.maximum = ARGUMENTS_LIMIT_BYTES,
	},
	{
		MEMBER(pids),
		.flag = "pid",
		.placeholder = "PID",
		.label = "Process ids",
		.help = "Running processes to attach to. They go on unharmed afterwards.",
		.kind = OPTION_NUMBERS,
		.analyses = IN_TARGETED,
		.targets = FOR_ATTACH,
	},
	{
		MEMBER(process_name),
		.flag = "process",
		.placeholder = "NAME",
		.label = "Process name",
		.help = "Attach to every process of this name, as found at the start of each run.",
		.kind = OPTION_TEXT,
		.analyses = IN_TARGETED,
		.targets = FOR_ATTACH,
		.maximum = PATH_MAX,
	},
	{
		MEMBER(container),
		.flag = "container",
		.placeholder = "NAME",
		.label = "Container",
		.help = "Attach to the processes of a container, by its name or id.",
		.kind = OPTION_TEXT,
		.analyses = IN_TARGETED,
		.targets = FOR_ATTACH,
		.maximum = PATH_MAX,
	},
	{
		MEMBER(unit),
		.flag = "unit",
		.placeholder = "NAME",
		.label = "Systemd unit",
		.help = "Attach to the processes of a unit, such as nginx.service.",
		.kind = OPTION_TEXT,
		.analyses = IN_TARGETED,
		.targets = FOR_ATTACH,
		.maximum = PATH_MAX,
	},
	{
		MEMBER(system),
		.flag = "system",
		.label = "Whole system",
		.help = "Sample whatever runs on the machine.",
		.kind = OPTION_SWITCH,
		.targets = FOR_SYSTEM,
	},
	{
		MEMBER(cpus),
		.flag = "cpus",
		.placeholder = "LIST",
		.label = "CPUs",
		.help = "Sample whatever runs on these CPUs, such as 0-3,8.",
		.kind = OPTION_NUMBERS,
		.analyses = IN_TARGETED,
		.targets = FOR_SYSTEM,
	},
	{
		MEMBER(cgroup),
		.flag = "cgroup",
		.placeholder = "PATH",
		.label = "Cgroup",
		.help = "Sample whatever runs in this cgroup or below it, such as /system.slice.",
		.kind = OPTION_DIRECTORY,
		.analyses = IN_TARGETED,
		.targets = FOR_SYSTEM,
		.maximum = PATH_MAX,
	},
	{
		MEMBER(while_command),
		.flag = "while",
		.placeholder = "COMMAND",
		.label = "Record while",
		.help = "A command to run beside it, such as a load generator. The recording ends "
			"with it.",
		.kind = OPTION_WORDS,
		.targets = FOR_ATTACH | FOR_SYSTEM,
		.maximum = ARGUMENTS_LIMIT_BYTES,
	},
	{
		MEMBER(duration_s),
		.flag = "duration",
		.placeholder = "S",
		.label = "Duration",
		.help = "The longest to record; a launched program is then ended. Without it, "
			"until it exits.",
		.kind = OPTION_SECONDS,
		.minimum = 0.01,
		.maximum = WEEK_S,
		.proposed = 30,
	},
	{
		MEMBER(repeat),
		.flag = "repeat",
		.placeholder = "N",
		.label = "Repeat",
		.help = "How many executions to record. With 5 or so, a comparison can tell a "
			"change from noise.",
		.kind = OPTION_TIMES,
		.minimum = 1,
		.maximum = 1000,
		.fallback = 1,
	},
	{
		MEMBER(metrics),
		.flag = "metrics",
		.placeholder = "NAME",
		.label = "Metrics",
		.help = "Categories, such as cache, or single metrics, such as ipc.",
		.kind = OPTION_NAMES,
		.analyses = IN_HOTSPOT | IN_COUNTERS,
		.maximum = NAMES_LIMIT_BYTES,
	},
	{
		MEMBER(simulate),
		.flag = "simulate",
		.label = "Simulate",
		.help = "Run under Valgrind's model of this machine's caches and branch predictor. "
			"It needs no hardware counters, and is many times slower.",
		.kind = OPTION_SWITCH,
		.analyses = IN_HOTSPOT | IN_COUNTERS,
		.targets = FOR_LAUNCH,
	},
	{
		MEMBER(call_stack),
		.flag = "call-stack",
		.placeholder = "KIND",
		.label = "Call stack",
		.help = "DWARF works on any build. Frame pointers cost less, but need "
			"-fno-omit-frame-pointer.",
		.kind = OPTION_CHOICE,
		.analyses = IN_PROFILES,
		.choices = call_stacks,
	},
	{
		MEMBER(range),
		.flag = "range",
		.placeholder = "MODE",
		.label = "Sampling range",
		.help = "Sample the program's own code, the kernel's work for it, or both.",
		.kind = OPTION_CHOICE,
		.analyses = IN_TARGETED,
		.choices = ranges,
	},
	{
		MEMBER(source_dir),
		.flag = "source-dir",
		.placeholder = "DIR",
		.label = "Source directory",
		.help = "Where the sources are, if they have moved since the build.",
		.kind = OPTION_DIRECTORY,
		.analyses = IN_TARGETED,
		.maximum = PATH_MAX,
	},
	{
		MEMBER(perf_maps),
		.flag = "perf-maps",
		.label = "Perf maps",
		.help = "Start Java, Node and Python with their perf maps on, so that their "
			"functions have names.",
		.kind = OPTION_SWITCH,
		.analyses = IN_PROFILES,
		.targets = FOR_LAUNCH,
	},
	{
		MEMBER(name),
		.flag = "name",
		.placeholder = "TEXT",
		.label = "Name",
		.help = "A title for the run. Without it, the program's name.",
		.kind = OPTION_TEXT,
		.maximum = 400,
	},
	{
		MEMBER(working_dir),
		.flag = "working-dir",
		.placeholder = "DIR",
		.label = "Working directory",
		.help = "Where the program starts. The server's default is the program's own "
			"folder.",
		.kind = OPTION_DIRECTORY,
		.is_advanced = true,
		.maximum = PATH_MAX,
	},
	{
		MEMBER(environment),
		.flag = "env",
		.placeholder = "NAME=VALUE",
		.label = "Environment",
		.help = "Variables to add, one NAME=VALUE each. Their values stay out of the run.",
		.kind = OPTION_ENVIRONMENT,
		.is_advanced = true,
		.maximum = ARGUMENTS_LIMIT_BYTES,
	},
	{
		MEMBER(delay_s),
		.flag = "delay",
		.placeholder = "S",
		.label = "Start delay",
		.help = "How long the program runs before sampling starts, to skip its start-up.",
		.kind = OPTION_SECONDS,
		.is_advanced = true,
		.maximum = WEEK_S,
	},
	{
		MEMBER(work_count),
		.flag = "work-count",
		.placeholder = "N",
		.label = "Work count",
		.help = "How much work one execution does, such as requests served, to compare the "
			"cost of each.",
		.kind = OPTION_AMOUNT,
		.analyses = IN_TARGETED,
		.is_advanced = true,
		.minimum = 1e-6,
		.maximum = 1e18,
	},
	{
		MEMBER(work_unit),
		.flag = "work-unit",
		.placeholder = "TEXT",
		.label = "Work unit",
		.help = "What the work count counts, such as requests.",
		.kind = OPTION_TEXT,
		.analyses = IN_TARGETED,
		.is_advanced = true,
		.maximum = 100,
	},
	{
		MEMBER(frequency_hz),
		.flag = "frequency",
		.placeholder = "HZ",
		.label = "Frequency",
		.help = "Samples for each second of CPU time. A memory analysis takes 1999.",
		.kind = OPTION_HERTZ,
		.analyses = IN_PROFILES,
		.is_advanced = true,
		.minimum = 1,
		.maximum = 100000,
		.fallback = 999,
	},
	{
		.field = "event",
		.offset = offsetof(struct task_spec, events),
		.flag = "event",
		.placeholder = "NAME",
		.label = "Events",
		.help = "Events by perf's names, such as cache-misses or page-faults. Without any, "
			"cycles are sampled, or else the CPU timer.",
		.kind = OPTION_NAMES,
		.analyses = IN_TARGETED,
		.is_advanced = true,
		.maximum = NAMES_LIMIT_BYTES,
	},
	{
		MEMBER(metric_file),
		.flag = "metric-file",
		.placeholder = "FILE",
		.label = "Metric file",
		.help = "A file with metrics of your own.",
		.kind = OPTION_DIRECTORY,
		.analyses = IN_HOTSPOT | IN_COUNTERS,
		.is_advanced = true,
		.maximum = PATH_MAX,
	},
	{
		MEMBER(symbol_dir),
		.flag = "symbol-dir",
		.placeholder = "DIR",
		.label = "Symbol directory",
		.help = "Where debug files or unstripped copies of stripped binaries are.",
		.kind = OPTION_DIRECTORY,
		.analyses = IN_TARGETED,
		.is_advanced = true,
		.maximum = PATH_MAX,
	},
	{
		MEMBER(debuginfod),
		.flag = "debuginfod",
		.label = "Fetch debug info",
		.help = "Ask the debuginfod servers in DEBUGINFOD_URLS for missing debug info and "
			"source.",
		.kind = OPTION_SWITCH,
		.analyses = IN_TARGETED,
		.is_advanced = true,
	},
	{
		MEMBER(size_limit_mb),
		.flag = "size-limit",
		.placeholder = "MB",
		.label = "Size limit",
		.help = "Megabytes of run file at which the recording ends, keeping its data.",
		.kind = OPTION_MEGABYTES,
		.is_advanced = true,
		.minimum = 0.01,
		.maximum = 16384,
		.fallback = 1024,
	},
};

const size_t task_option_count = ARRAY_LENGTH(task_options);

const struct task_option *task_option_by_field(const char *field)
{
	for (size_t i = 0; i < task_option_count; i++) {
		if (text_equals(task_options[i].field, field))
			return &task_options[i];
	}
	return NULL;
}

bool task_option_applies(const struct task_option *option, enum analysis analysis)
{
	return !option->analyses || option->analyses >> analysis & 1;
}

const char *task_option_choice_name(const char *field, int choice)
{
	return task_option_by_field(field)->choices[choice].value;
}

static json_t *choices_to_json(const struct option_choice *choice)
{
	json_t *json = json_array();

	for (; choice->value; choice++)
		json_array_append_new(json,
				      json_pack("{s:s, s:s, s:s?}", "value", choice->value, "label",
						choice->label, "help", choice->help));
	return json;
}

static json_t *analyses_to_json(const struct task_option *option)
{
	json_t *json = json_array();

	for (int analysis = 0; analysis < ANALYSIS_COUNT; analysis++) {
		if (task_option_applies(option, analysis))
			json_array_append_new(json, json_string(analyses[analysis].value));
	}
	return json;
}

static json_t *targets_to_json(unsigned targets)
{
	json_t *json = json_array();

	for (int kind = 0; kind < TARGET_KIND_COUNT; kind++) {
		if (!targets || targets >> kind & 1)
			json_array_append_new(json, json_string(target_kind_names[kind]));
	}
	return json;
}

static json_t *option_to_json(const struct task_option *option, const struct task_spec *defaults)
{
	static const char *const kind_names[OPTION_KIND_COUNT] = {
		[OPTION_TEXT] = "text",
		[OPTION_DIRECTORY] = "directory",
		[OPTION_COMMAND] = "command",
		[OPTION_WORDS] = "words",
		[OPTION_ENVIRONMENT] = "environment",
		[OPTION_SECONDS] = "seconds",
		[OPTION_HERTZ] = "hertz",
		[OPTION_CHOICE] = "choice",
		[OPTION_MEGABYTES] = "megabytes",
		[OPTION_NUMBERS] = "numbers",
		[OPTION_SWITCH] = "switch",
		[OPTION_TIMES] = "times",
		[OPTION_AMOUNT] = "amount",
		[OPTION_NAMES] = "names",
	};
	json_t *json = json_object();

	json_set_text(json, "field", option->field);
	json_set_text(json, "kind", kind_names[option->kind]);
	json_set_text(json, "label", option->label);
	json_set_text(json, "help", option->help);
	json_object_set_new(json, "targets", targets_to_json(option->targets));
	json_object_set_new(json, "analyses", analyses_to_json(option));
	json_set_bool(json, "advanced", option->is_advanced);
	json_object_set_new(json, "initial",
			    option->proposed > 0 ? json_quantity(option->proposed)
						 : task_option_get_json(option, defaults));
	if (option->choices)
		json_object_set_new(json, "choices", choices_to_json(option->choices));
	return json;
}

json_t *task_options_to_json(void)
{
	AUTO(task_spec) struct task_spec defaults = {0};
	json_t *json = json_array();

	task_spec_init(&defaults);
	for (size_t i = 0; i < task_option_count; i++)
		json_array_append_new(json, option_to_json(&task_options[i], &defaults));
	return json;
}

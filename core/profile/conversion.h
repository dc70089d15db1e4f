/*
 * An import or a resolve runs in a child, which reads untrusted files under limits. Its standard
 * input is the file, and its flags are the job. It sends the run's batches, and then how it went.
 */
#pragma once

#define CONVERT_SUBCOMMAND "convert"

#define CONVERT_BATCH "batch"
/* With "error", or with "outcome". */
#define CONVERT_DONE "done"

#define CONVERT_MEMORY_LIMIT_BYTES (4ULL << 30)
#define CONVERT_TIME_LIMIT_S 600

/* Of the folder that it may write in. */
#define SCRATCH_PREFIX "perfboard-scratch-"

/* The kind of the warning that a file was truncated. */
#define CUT_FILE_WARNING "truncated"

/* What a line of Valgrind's log says. The log is untrusted, and all processes share it. */
#pragma once

#include <stdint.h>

enum log_news {
	LOG_OTHER,
	LOG_VERSION,	    /* `text` starts with it */
	LOG_START,	    /* of a program; `text` is its command line */
	LOG_OBJECT,	    /* `text` is the path of a file that was mapped */
	LOG_BIAS,	    /* `number` is what was added to that file's addresses */
	LOG_DUMP_BEGUN,	    /* `text` is its path */
	LOG_DUMPS_DONE,	    /* one for each thread */
	LOG_BAD_BYTES,	    /* `text` lists those of an instruction that Valgrind lacks */
	LOG_BAD_DEBUG_INFO, /* Valgrind gives up on that of the latest object */
	LOG_REFUSED_EXEC,   /* `text` is the path of a setuid program */
	LOG_FAILURE,	    /* `text` is Valgrind's own word for why it gives up */
};

struct log_line {
	enum log_news news;
	uint32_t pid;	  /* 0 if the line does not say */
	const char *text; /* within the line */
	uint64_t number;
};

/* `line` is without its newline. */
struct log_line log_line_parse(const char *line);

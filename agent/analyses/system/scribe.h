/* Stands in for the recorder where nothing is sampled: it turns reports into batches. */
#pragma once

/* For child_start(), with the run's facts as JSON. The channel carries the messages of control.h.
 */
void scribe_run(int channel_fd, const void *facts);

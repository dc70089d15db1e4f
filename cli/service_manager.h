/* Telling systemd how a service is doing; see sd_notify(3). */
#pragma once

/*
 * Takes NOTIFY_SOCKET out of the environment, so that no child gets it. Call it before any thread
 * starts. Returns NULL if there is none. The caller frees it.
 */
char *service_manager_take_socket(void);

/* Sends a state such as "READY=1", unless `socket_name` is NULL. A failure is only reported. */
void service_manager_notify(const char *socket_name, const char *state);

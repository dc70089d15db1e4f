/* Ending a connection on which the client is still sending. */
#pragma once

/*
 * Ends our side, and drops what arrives until the client ends its own, for a few seconds at most.
 * A socket that is closed with unread bytes is reset, and the client may never see its answer.
 */
void linger_before_close(int fd);

#include "cli/serving.h"

#include "core/base/words.h"

bool serving_is_over_ssh(void)
{
	const char *connection = getenv("SSH_CONNECTION");

	return connection && connection[0];
}

/* SSH_CONNECTION is "CLIENT_ADDRESS CLIENT_PORT SERVER_ADDRESS SERVER_PORT". */
void serving_print_tunnel(const struct server *server, FILE *stream)
{
	const char *ssh_connection = getenv("SSH_CONNECTION");
	const struct listener *listener = &server->site.listener;
	const char *login = getenv("SUDO_USER");
	AUTO(text_list) struct text_list parts = {0};
	AUTO(text_list) struct text_list command = {0};

	if (!serving_is_over_ssh())
		return;
	error_destroy(words_split(ssh_connection, NULL, &parts));
	text_list_add(&command, "ssh");
	text_list_add(&command, "-L");
	text_list_adopt(&command,
			text_format("%u:%s:%u", listener->port, listener->host, listener->port));
	if (parts.count == 4 && !text_equals(parts.items[3], "22")) {
		text_list_add(&command, "-p");
		text_list_add(&command, parts.items[3]);
	}
	text_list_adopt(&command,
			text_format("%s@%s", login ? login : server->policy.server_account,
				    parts.count == 4 ? parts.items[2] : "THIS-MACHINE"));

	AUTO_FREE char *line = words_join(&command);
	AUTO_FREE char *printable = text_printable(line);

	fprintf(stream, "\nYou are connected over SSH. On your own machine, first run:\n  %s\n",
		printable);
}

void serving_take_over_signals(sigset_t *endings)
{
	struct sigaction hangup;

	sigemptyset(endings);
	sigaddset(endings, SIGINT);
	sigaddset(endings, SIGTERM);
	/* Under nohup it is ignored, and must stay so. */
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
		sigaddset(endings, SIGHUP);
	pthread_sigmask(SIG_BLOCK, endings, NULL);
	/* A write that fails should be an error to report, not the end of the server. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
}

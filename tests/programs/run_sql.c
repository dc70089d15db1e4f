/* Runs its argument as SQL. Linked with the static SQLite library, it has all of its symbols. */
#include <sqlite3.h>
#include <stddef.h>

int main(int argc, char **argv)
{
	sqlite3 *database = NULL;

	sqlite3_open(":memory:", &database);
	return argc < 2 || sqlite3_exec(database, argv[1], NULL, NULL, NULL) != SQLITE_OK;
}

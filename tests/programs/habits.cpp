// Costly habits behind the standard library's inlined code: habits allocates|copies|locks
#include <ctime>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

static bool has_time()
{
	return std::clock() < CLOCKS_PER_SEC * 3 / 10;
}

static void allocate()
{
	while (has_time()) {
		std::vector<std::vector<char>> rows(2000);

		for (int round = 0; round < 20; round++) {
			for (auto &row : rows)
				row = std::vector<char>(1 + round); // allocates
		}
	}
}

static void copy()
{
	std::string queue(1 << 16, 'x');

	while (has_time()) {
		for (int i = 0; i < 1000; i++) {
			queue.erase(0, 1); // copies
			queue.push_back('y');
		}
	}
}

static void lock()
{
	static std::mutex guard;
	std::vector<std::thread> threads(4);

	for (auto &thread : threads) {
		thread = std::thread([] {
			while (has_time()) {
				const std::lock_guard<std::mutex> held(guard); // locks

				for (volatile int i = 0; i < 100000; i = i + 1)
					continue;
			}
		});
	}
	for (auto &thread : threads)
		thread.join();
}

int main(int, char **argv)
{
	const std::map<std::string, void (*)()> habits = {
		{"allocates", allocate}, {"copies", copy}, {"locks", lock}};

	habits.at(argv[1])();
}

// sharing CASE [MS]: threads that share a cache line, and threads that only seem to.
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <thread>
#include <vector>

#define APART __attribute__((noinline))

using steady = std::chrono::steady_clock;

constexpr int ROUNDS = 100000;

struct Stats {
	volatile long hits;
	volatile long misses;
};

struct alignas(256) Padded {
	std::atomic<int> value;
};

alignas(64) static std::atomic<int> counts[4];
alignas(64) static Stats stats;
alignas(64) static std::atomic<long> total;
static Padded padded[4];
static steady::time_point deadline; // NOLINT(cert-err58-cpp): it cannot throw

APART static void increment(std::atomic<int> &counter)
{
	for (int i = 0; i < ROUNDS; i++)
		counter++; // the atomic increment
}

APART static void bump(volatile long *counter)
{
	for (int i = 0; i < ROUNDS; i++)
		*counter = *counter + 1; // the plain increment
}

APART static void publish(Stats *shared)
{
	for (int i = 0; i < ROUNDS; i++)
		shared->hits = i; // the store
}

APART static long consult(const Stats *shared)
{
	long sum = 0;

	for (int i = 0; i < ROUNDS; i++)
		sum += shared->misses; // the load
	return sum;
}

APART static void add_to_total()
{
	for (int i = 0; i < ROUNDS; i++)
		total += i; // the shared addition
}

template <typename Work> static void in_threads(int count, Work work)
{
	std::vector<std::thread> threads;

	threads.reserve(count);
	for (int index = 0; index < count; index++) {
		threads.emplace_back([=] {
			while (steady::now() < deadline)
				work(index);
		});
	}
	for (std::thread &thread : threads)
		thread.join();
}

APART static void live_briefly(std::atomic<int> *counter)
{
	increment(*counter);
}

static void make_threads_anew()
{
	while (steady::now() < deadline) {
		alignas(64) std::atomic<int> locals[4] = {};
		std::thread threads[4];

		for (int index = 0; index < 4; index++)
			threads[index] = std::thread(live_briefly, &locals[index]);
		for (std::thread &thread : threads)
			thread.join();
	}
}

static void take_blocking_turns(int index)
{
	static std::mutex mutex;
	static std::condition_variable changed;
	static int turn;
	std::unique_lock<std::mutex> lock(mutex);

	if (!changed.wait_until(lock, deadline, [=] { return turn == index; }))
		return;
	increment(counts[index]);
	turn = 1 - index;
	changed.notify_one();
}

static void take_spinning_turns(int index)
{
	if (padded[0].value != index)
		return;
	for (int i = 0; i < 10; i++)
		increment(counts[index]);
	padded[0].value = 1 - index;
}

int main(int argc, char **argv)
{
	auto is = [=](const char *name) { return argc > 1 && std::strcmp(argv[1], name) == 0; };
	auto *heap = static_cast<volatile long *>(aligned_alloc(64, 64));

	deadline = steady::now() +
		   std::chrono::milliseconds(argc > 2 ? std::strtol(argv[2], nullptr, 10) : 400);
	if (is("atomics"))
		in_threads(4, [](int index) { increment(counts[index]); });
	if (is("heap"))
		in_threads(2, [=](int index) { bump(heap + index); });
	if (is("readers"))
		in_threads(3,
			   [](int index) { index == 1 ? publish(&stats) : (void)consult(&stats); });
	if (is("one-atomic"))
		in_threads(4, [](int) { add_to_total(); });
	if (is("anew"))
		make_threads_anew();
	if (is("padded"))
		in_threads(4, [](int index) { increment(padded[index].value); });
	if (is("read-only"))
		in_threads(4, [](int) { consult(&stats); });
	if (is("blocking-turns"))
		in_threads(2, take_blocking_turns);
	if (is("spinning-turns"))
		in_threads(2, take_spinning_turns);
	std::free(const_cast<long *>(heap));
	return 0;
}

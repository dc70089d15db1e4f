// Spends its time deep in the standard library's templates, ROUNDS times.
#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>
#include <memory>
#include <regex>
#include <sstream>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

using Value = std::variant<long, std::string, std::vector<double>>;
using Index = std::map<std::string, std::vector<std::pair<int, std::shared_ptr<Value>>>>;

static std::vector<std::string> make_lines(unsigned seed)
{
	std::vector<std::string> lines;

	for (int i = 0; i < 2000; i++) {
		std::ostringstream line;

		seed = seed * 1664525 + 1013904223;
		line << "user" << seed % 977 << "@host" << seed % 13 << ".example took "
		     << seed % 5000 / 8.0 << " ms";
		lines.push_back(line.str());
	}
	return lines;
}

static Index index_lines(const std::vector<std::string> &lines)
{
	const std::regex pattern(R"((\w+)@(\w+)\.example took ([0-9.]+) ms)");
	Index index;
	std::smatch match;

	for (const auto &line : lines) {
		if (!std::regex_search(line, match, pattern))
			continue;

		auto &entries = index[match[1]];
		std::vector<double> times(8, std::stod(match[3]));

		entries.emplace_back(0, std::make_shared<Value>(match[2].str()));
		entries.emplace_back(1, std::make_shared<Value>(std::move(times)));
	}
	return index;
}

static size_t rank(const Index &index)
{
	std::unordered_map<std::string, size_t> weights;
	const std::function<size_t(const Value &)> weigh = [](const Value &value) {
		return std::visit([](const auto &held) { return sizeof(held); }, value);
	};

	for (const auto &[name, entries] : index) {
		for (const auto &entry : entries)
			weights[name] += weigh(*entry.second);
	}

	std::vector<std::pair<std::string, size_t>> ranked(weights.begin(), weights.end());

	std::sort(ranked.begin(), ranked.end(), [](const auto &left, const auto &right) {
		return std::tie(right.second, left.first) < std::tie(left.second, right.first);
	});
	return ranked.front().second;
}

// NOLINTNEXTLINE(bugprone-exception-escape): its input is its own, and well formed
int main(int argc, char **argv)
{
	long rounds = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 400;
	size_t total = 0;

	for (long round = 0; round < rounds; round++)
		total += rank(index_lines(make_lines(round)));
	return total == 0;
}

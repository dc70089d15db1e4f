// Spends its time in known functions.
function leaf(rounds) {
  let sum = 0;
  for (let i = 0; i < rounds; i++) sum += Math.sqrt(i);
  return sum;
}

function middle() {
  return leaf(200_000) + 1;
}

function outer() {
  return middle() + 1;
}

while (process.cpuUsage().user < 500_000) outer();
console.log(process.title);

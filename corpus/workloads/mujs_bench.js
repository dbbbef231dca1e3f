// Objects, strings, closures, regular expressions and exceptions. Prints one checksum.
var seed = 1;
var sum = 0;

function random(limit) {
  seed = (seed * 16807) % 2147483647;
  return seed % limit;
}

function mix(value) {
  sum = (sum * 31 + value) % 1000000007;
}

function tree(depth) {
  return depth ? { left: tree(depth - 1), right: tree(depth - 1) } : { value: random(100) };
}

function total(node) {
  return node.left ? total(node.left) + total(node.right) : node.value;
}

function counter(start) {
  return function () {
    if (++start % 7 === 0) throw new RangeError("seven");
    return start;
  };
}

for (var round = 0; round < 100; round++) {
  mix(total(tree(11)));

  var words = [];
  for (var i = 0; i < 1500; i++) words.push(random(100000).toString(36));
  var text = words.sort().join(" ");
  mix(text.replace(/[aeiou]+(\d)/g, "<$1>").length);
  mix(JSON.stringify(JSON.parse(JSON.stringify({ words: words }))).length);

  var next = counter(round);
  for (i = 0; i < 5000; i++) {
    try {
      mix(next());
    } catch (error) {
      mix(error.message.length);
    }
  }
}
print(sum);

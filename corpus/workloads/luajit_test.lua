-- Runs each part compiled and interpreted, and compares: traces, side exits, the FFI, callbacks, errors and GC.
local ffi = require("ffi")
local buffer = require("string.buffer")
ffi.cdef([[
typedef struct { double x, y; int tag : 5; } point;
void qsort(void *, size_t, size_t, int (*)(const void *, const void *));
int snprintf(char *, size_t, const char *, ...);
]])

local parts = {}

function parts.tables()
  local list, map, sum = {}, {}, 0
  for i = 1, 50000 do
    list[i] = i * 7919 % 1009
    map["k" .. list[i]] = i
  end
  table.sort(list)
  for _, value in pairs(map) do sum = sum + value end
  return sum + #table.concat(list, ",")
end

function parts.strings()
  local length = 0
  for i = 1, 20000 do
    local text = string.format("%5d %q %.3f %g %a", i, ("ab"):rep(i % 9), i / 7, 2 ^ (i % 900), i)
    length = length + #text:gsub("%d+", string.reverse):upper() + tonumber(i .. ".5e1")
  end
  return length
end

function parts.errors()
  local caught = 0
  for i = 1, 5000 do
    local step = coroutine.wrap(function()
      coroutine.yield(pcall(string.rep))
      error({ i })
    end)
    step()
    caught = caught + select(2, pcall(step))[1] + (loadstring("return 1 +") and 0 or 1)
  end
  local function deep(n) return 1 + deep(n + 1) end
  assert(not pcall(deep, 1))
  return caught + (debug.traceback() and 1)
end

function parts.foreign()
  local points, numbers, text = ffi.new("point[?]", 1000), ffi.new("int[1000]"), ffi.new("char[32]")
  for i = 0, 999 do
    points[i] = { i, i / 2, i % 16 }
    numbers[i] = points[i].x * 7919 % 1009 + points[i].tag
  end
  ffi.C.qsort(numbers, 1000, 4, function(a, b) return ffi.cast("int *", a)[0] - ffi.cast("int *", b)[0] end)
  ffi.C.snprintf(text, 32, "%d %.1f", ffi.new("int", numbers[500]), points[9].y)
  return ffi.string(text) .. tostring(bit.lshift(1ULL, 40))
end

function parts.serialise()
  local sum = 0
  for i = 1, 3000 do
    local copy = buffer.decode(buffer.encode({ i, name = "n" .. i, { i / 4 } }))
    sum = sum + copy[2][1] + loadstring(string.dump(loadstring("return " .. i)))()
  end
  return sum
end

for name, part in pairs(parts) do
  jit.on()
  local compiled = part()
  jit.off()
  jit.flush()
  collectgarbage()
  assert(part() == compiled, name)
end

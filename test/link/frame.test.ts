import fc from "fast-check";
import { expect, test } from "vitest";
import { pack, readFrames, StaleRecord, unpack, writeFrame } from "../../lib/link/frame";

const frames = fc
  .tuple(fc.uint8Array(), fc.uint8Array(), fc.uint8Array())
  .map((parts) => writeFrame(...parts));
const seeded = { seed: 7, numRuns: 500 };

test("records come back from a section however they are padded", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(frames, fc.nat(16))), (parts) => {
      const section = Buffer.concat(parts.flatMap(([frame, padding]) => [frame, Buffer.alloc(padding)]));
      expect(readFrames(section).map(({ bytes }) => bytes)).toEqual(parts.map(([frame]) => frame));
    }),
    seeded,
  );
});

test("any changed byte and any cut makes a record stale", () => {
  fc.assert(
    fc.property(frames, fc.nat(), fc.integer({ min: 1, max: 255 }), (frame, position, change) => {
      const damaged = Buffer.from(frame);
      damaged[position % frame.length] ^= change;
      expect(() => readFrames(damaged)).toThrow(StaleRecord);
      expect(() => readFrames(frame.subarray(0, 1 + (position % (frame.length - 1))))).toThrow(StaleRecord);
    }),
    seeded,
  );
});

test("another release's format is named", () => {
  const frame = writeFrame(pack(1), pack(2), pack(3));
  frame.writeUInt32LE(99, 8);
  expect(() => readFrames(frame)).toThrow("its format is 99");
});

test("packing keeps text that is not valid Unicode", () => {
  expect(unpack(pack(["caf\udce9.c", "é\0"]))).toEqual(["caf\udce9.c", "é\0"]);
});

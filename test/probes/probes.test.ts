import { describe, test } from "vitest";
import { WEAVEC_CC } from "../support";
import { PROBES, scoreProbe } from "./score";

describe.each(["-O0", "-O2"])("%s", (level) => {
  for (const probe of PROBES)
    test.concurrent(probe.name, async ({ expect }) => {
      const score = await scoreProbe(probe, [WEAVEC_CC, level]);
      expect(score).toMatchObject({ falseStop: false, falseWarning: false });
      if (!probe.fault) return;
      expect(score).toMatchObject({ bug: expect.stringMatching(/^(error|trap)$/), namesLine: true });
    });
});

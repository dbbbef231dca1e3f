import { describe, test } from "vitest";
import { WEAVEC_CC } from "../support";
import { PROBES, scoreProbe } from "./score";

/** Bugs that are not stopped at every level. */
const KNOWN_MISSES: string[] = [
  "libc/read_then_strlen",
  "libc/strcat_path_separator",
  "libc/strcpy_hostname",
  "libc/strcpy_into_member",
  "libc/strncat_whole_size",
  "libc/strncpy_unterminated",
  "libc/va_list_reused",
  "lifetime/small_vector_returned",
  "null/uninitialised_heap_field",
  "temporal/error_message_after_close",
];

describe.each(["-O0", "-O2"])("%s", (level) => {
  for (const probe of PROBES)
    test.concurrent(probe.name, async ({ expect }) => {
      const score = await scoreProbe(probe, [WEAVEC_CC, level]);
      expect(score).toMatchObject({ falseStop: false, falseWarning: false });
      if (!probe.fault || KNOWN_MISSES.includes(probe.name)) return;
      expect(score).toMatchObject({ bug: expect.stringMatching(/^(error|trap)$/), namesLine: true });
    });
});

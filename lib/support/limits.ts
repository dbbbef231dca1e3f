// Every limit on the work of the analyses. Reaching one costs proofs or findings, and never a check.

export const LOWERING_LIMITS = {
  /** Many variables that meet at a label with many jumps need their product in phi operands. */
  phiOperands: 200_000,
  scopeEnds: 50_000,
  /**
   * For a rebase: the operations on a distance, the values of a variable, and the pointers behind its two ends. Past the
   * first two a step is an ordinary index, and is held to its object.
   */
  distanceSteps: 6,
  distanceAlternatives: 3,
  distanceSources: 64,
} as const;

export const INFERENCE_LIMITS = {
  /** Generated code steps one variable thousands of times. Nothing is followed further back than this. */
  chain: 64,
  /** Of one function, other than its parameters' constant sizes. Each costs time at every call. */
  requirements: 12,
  /** For counted fields: those of a struct, whose pairs are all tried, a store's neighbours, and pairs of stores in a row. */
  fields: 256,
  storeDistance: 64,
  storeRun: 16,
  /** The uses of a buffer that needs no zeroing. Each is compared with every other. */
  bufferUses: 64,
} as const;

export const PROVER_LIMITS = {
  /** Steps for each function, unless `-fweavec-budget` says otherwise. The largest that we know of take a tenth. */
  budget: 1_000_000,
  /** What a value may cost in all walks. No walk is begun on a function that the budget cannot afford at this rate. */
  stepsPerValue: 16,
  /** After this many walks that each refuted a guess, the last is made with none. */
  walks: 6,
  /** A query tries this many combinations of facts, in chains this deep, from this many of each atom's newest. */
  queryFuel: 48,
  queryDepth: 4,
  recentFacts: 8,
  /** Atoms in one linear form. */
  formLength: 5,
  /** Changes of memory that a load looks back over. */
  memoryLookBack: 48,
  /** The changes of memory searched for one that may overwrite the end of a promised string. */
  stringLookBack: 256,
  /** Characters that were stored one by one, and are read back for a string's length. */
  stringCells: 32,
  /** Past this many edges a join keeps ranges only. */
  relationalJoinEdges: 4,
  /** Tests that are taken again where only one way into a join is live. */
  replayedTests: 8,
  /** For guesses at a loop's invariants: a counter's bounds, the loop's counters, and the values in one step. */
  loopBounds: 3,
  loopCounters: 4,
  loopStepValues: 64,

  /** Tests and calls that a warning shows of its path. */
  pathNotes: 5,
} as const;

export const OWNERSHIP_LIMITS = {
  /** Sizes are in instructions. A small program, of about a thousand lines, can afford more paths and calls. */
  smallProgram: 1500,
  tinyFunction: 60,
  smallFunction: 120,
  largeFunction: 400,
  /** How many paths may pass a point where paths meet: those with the same dead objects, and all. */
  paths: [
    { below: 120, alike: 3, all: 20 },
    { below: 400, alike: 2, all: 8 },
    { below: Infinity, alike: 1, all: 4 },
  ],
  pathsInSmallProgram: [
    { below: 120, alike: 4, all: 32 },
    { below: 400, alike: 2, all: 8 },
    { below: Infinity, alike: 1, all: 4 },
  ],
  pathsIfNothingEnds: [
    { below: 50, alike: 4, all: 6 },
    { below: 400, alike: 1, all: 2 },
    { below: Infinity, alike: 1, all: 1 },
  ],
  /** A function below this size forks at every call that has several cases. */
  forkingSize: 30,
  forkingSizeIfReleases: 150,
  /** A path that starts at a release looks only this far for a use. */
  stepsMidway: 150,
  switchLabels: 4096,
  /** How many calls below a release its object's uses are looked for. */
  callDepth: 2,
  callDepthInSmallProgram: 8,
  /** Rounds of a loop whose tests the path decides, in a function small enough to afford them. */
  knownRounds: 12,
  /** The targets that a function pointer may have, and those that a path forks for. */
  slotTargets: 32,
  followedTargets: 4,
  /** What is listed: a pointer's sources, the places in side effects, and the values that a range leaves out. */
  pointerSources: 48,
  effectPlaces: 6,
  rangeExceptions: 6,
  /** Longer chains of arithmetic are hashes and checksums, which decide nothing that we can follow. */
  arithmeticDepth: 5,
  termDepth: 10,
  entryDepth: 7,
  /** How far back a search goes: for an unset variable, for a load's value, at a return, and for guards. */
  unsetSearch: 16,
  writesSearched: 128,
  writesAtExit: 256,
  guessesSearched: 32,
  /** What is followed through the copy of a struct, and of bytes. */
  copiedScalars: 12,
  copiedPointers: 8,
  /** The size of a summary. Each case is a fork in every caller. */
  outcomes: 32,
  cases: 4,
  casesIfTiny: 6,
  caseWrites: 14,
  caseConditions: 12,
  releases: 10,
  releaseDepth: 3,
  preconditions: 12,
  preconditionGuards: 6,
  preconditionVariants: 3,
  /** The nodes of a list or a tree that a caller follows, and the functions in a cycle that is brought to a fixpoint. */
  linkedNodes: 24,
  cycleMembers: 8,
  /** Pointers that lie more loads away from a parameter are rarely known to the caller. */
  preconditionDepth: 2,
  /** The accesses through its caller's pointers that a summary lists, and the size of a function that is searched for them. */
  reaches: 6,
  boundsFunction: 600,
  /** The size of a function that may only pass a buffer on, and how many of those in a row are followed. */
  forwarder: 20,
  forwarders: 6,
  /** A larger capacity, such as `INT_MAX`, stands for no limit. */
  capacity: 1 << 24,
  /** The IR values of a unit that can be simulated, and the instructions of such a program. */
  exactUnit: 6000,
  simulatedProgram: 8000,
  /** The steps of all its runs, which grow with each instruction, and a run's nested callbacks and bytes of memory. */
  simulatedStepsEach: 50,
  simulatedSteps: 150_000,
  simulatedCallbacks: 16,
  simulatedBytes: 1 << 22,
  /** A run's calls in a trace, its runs for each thing that input may vary, and the runs that the dump lists. */
  simulatedTrace: 32,
  runsForEach: 6,
  dumpedRuns: 4,
  /** After this many runs, most add to the input of an earlier one. */
  freshRuns: 12,
  inputLines: 32,
  goodLine: 40,
  seriesLengths: [5, 9, 18, 35, 70],
  /** The steps that a run earns by getting somewhere new, and how many runs may. */
  stepsForProgress: 20_000,
  extensions: 32,
  stepsOfLateRun: 40_000,
  /** A module's client: its calls in a run, those that a note shows, and the objects that it keeps. */
  clientCalls: 40,
  clientCallsShown: 12,
  clientHandles: 6,
  /** It gives up on a function that halts this many runs, and on the module after this many that get nowhere new. */
  haltsOfExport: 4,
  idleRuns: 80,
  /** A call is made to fail once in each of this many chains of calls, in each of its first rounds. */
  failedCallers: 3,
  failedRounds: 3,
  /** The bytes of a simulated file, and the characters of input that a note shows. */
  simulatedFile: 1 << 16,
  inputShown: 160,
  /** The steps that the start of a run, and a call of the library, count for. */
  stepsToStart: 200,
  libraryCallSteps: 8,
  /** A result that goes untested is suspect if this many others of its callee's are tested. */
  testsPerOmission: 3,
  /** Hazards times instructions, for a function's temporal rows. */
  hazardWork: 60_000_000,
  /** What is reported for one cause, and what a finding's notes show. */
  faultsPerCause: 2,
  exactFaultsPerCause: 4,
  turnsShown: 5,
  callsShown: 6,
} as const;

// Places: the classes of memory that loads and stores name, and which of them may be the same bytes.
// Only this file knows how one is spelled: `name|type`, where the name is `struct s.field`, `@global`, `%local`,
// `<library state>`, or nothing for `*p`.
import { namesStandardStream } from "../../library";

export const FUNCTION_POINTER = "fn";
export const ANY_POINTER = "void*";
export const STREAM = "struct _IO_FILE*";
/** The type of a write that may change bytes of any type. */
export const ANY_TYPE = "?";
export const BYTES = "i1";

/** Ends the name of a field that counts references. */
export const COUNTS = "!";

export const placeKey = (name: string, type: string): string => `${name}|${type}`;
export const nameInKey = (key: string): string => key.slice(0, key.lastIndexOf("|"));
export const globalName = (identifier: string): string => `@${identifier}`;
export const localName = (number: number): string => `%${number}`;
export const stateName = (state: string): string => `<${state}>`;
/** For a name that several units have a thing of their own under. */
export const nameInUnit = (name: string, unit: number): string => `${name}#${unit}`;
export const namesGlobal = (name: string | undefined): boolean => name?.[0] === "@";
export const namesLocal = (name: string): boolean => name[0] === "%";
export const namesState = (name: string): boolean => name[0] === "<";
/** A field or a global, which other functions can name too. */
export const namesShared = (name: string | undefined): name is string => !!name && !namesLocal(name);
export const fieldIn = (name: string): string | undefined => /\.(\w+)!?$/.exec(name)?.[1];

export function hashText(text: string): number {
  let hash = 0;
  for (let index = 0; index < text.length; index++)
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash ^ (hash >>> 15)) >>> 2;
}

const ALL_POINTERS = hashText("*any");

export class Place {
  readonly name: string;
  readonly type: string;
  readonly pointer: boolean;
  readonly counts: boolean;
  /** A write to one place may change another if one of its `marks` is among the other's `watches`. */
  readonly marks: readonly number[];
  readonly watches: readonly number[];

  constructor(readonly key: string) {
    this.name = nameInKey(key);
    this.type = key.slice(this.name.length + 1);
    this.counts = this.name.endsWith(COUNTS);
    this.pointer = this.type.endsWith("*") || this.type === FUNCTION_POINTER;
    const [named, unnamed, typed] = [this.name, `*${this.type}`, `.${this.type}`].map(hashText);
    // Helpers that clear or set any pointer take a `void **`.
    const general = this.name === "" && this.type === ANY_POINTER ? [ALL_POINTERS] : [];
    this.marks = [this.name ? named : unnamed, typed, ...general];
    this.watches = [...(this.name ? [named, unnamed] : [typed]), ...(this.pointer ? [ALL_POINTERS] : [])];
  }

  mayChange(read: Place): boolean {
    if (this.type === ANY_TYPE) return true;
    for (const mark of this.marks) if (read.watches.includes(mark)) return true;
    return false;
  }
}

const WORDS = 32;
const NO_WORDS: number[] = new Array(WORDS).fill(0);
/** Fewer than 32, so that a word stays a small integer. */
const BITS = 30;

/** The places that some code may write, as a Bloom filter: it errs towards "may". */
export class PlaceSet {
  private words = NO_WORDS;
  all = false;
  empty = true;

  add(place: Place): void {
    if (this.empty) this.words = NO_WORDS.slice();
    this.empty = false;
    this.all ||= place.type === ANY_TYPE;
    for (const mark of place.marks) this.words[(mark >> 5) % WORDS] |= 1 << (mark % BITS);
  }

  addAll(other: PlaceSet): void {
    if (other.empty || other === this) return;
    if (this.empty) this.words = other.words.slice();
    else for (let word = 0; word < WORDS; word++) this.words[word] |= other.words[word];
    this.empty = false;
    this.all ||= other.all;
  }

  mayChange(read: Place): boolean {
    return this.all || this.names(read);
  }

  /** Whether a write that we have seen may change it, unknown code aside. */
  names(read: Place): boolean {
    for (const mark of read.watches) if (this.words[(mark >> 5) % WORDS] & (1 << (mark % BITS))) return true;
    return false;
  }

  toJSON(): string {
    return this.empty ? "" : `${this.all} ${this.words.join()}`;
  }
}

export const ANYWHERE = new Place(`|${ANY_TYPE}`);
/** The place of a write that changes nothing that we follow outside its own object. */
export const ANY_NUMBERS = new Place("|i0");
export const ANY_STRING = new Place("|char*");
export const ANY_BYTES = new Place(`|${BYTES}`);
export const EVERY_PLACE = new PlaceSet();
EVERY_PLACE.add(ANYWHERE);

/** How a place reads in a message. */
export function placeText(name: string): string {
  return namesState(name) ? name.slice(1, -1) : name.replace(/^@|#\d+$/g, "");
}

export function holdsStandardStream(place: Place | undefined): boolean {
  return place !== undefined && namesGlobal(place.name) && namesStandardStream(placeText(place.name));
}

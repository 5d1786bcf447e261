// What the page and its workers say to each other. Rows, inputs and gestures mirror the types of
// those names in src/viewer.

type Role = "any" | "garments" | "body";

type Control =
  | { kind: "choice"; options: string[]; selected: number | null }
  | { kind: "buttons"; options: string[] }
  | { kind: "files"; options: [string, Role][] }
  | { kind: "stepper"; text: string; enabled: boolean[] }
  | { kind: "slider"; text: string; values: number[]; min: number; max: number }
  | { kind: "toggle"; on: boolean }
  | { kind: "reading"; text: string }
  | { kind: "note" };
type Row = Control & { label: string; section: string };
type Input = { label: string; part: number; value: number; is_held: boolean };
type Notice = { text: string; is_error: boolean };

type Gesture =
  | { kind: "down"; id: number; at: number[]; pans: boolean }
  | { kind: "move"; id: number; at: number[] }
  | { kind: "up"; id: number; time: number }
  | { kind: "zoom"; factor: number }
  | { kind: "keys"; direction: number[] };

/** The files that the user chose, or an address. */
type Source = File[] | string;
type Bytes = Uint8Array<ArrayBuffer>;

type ToStage =
  | { kind: "start"; module: WebAssembly.Module; canvas: OffscreenCanvas; awaitsFile: boolean }
  | { kind: "size"; width: number; height: number; density: number }
  | { kind: "input"; input: Input }
  | { kind: "gesture"; gesture: Gesture }
  | { kind: "stream"; address: string }
  | { kind: "open"; parcel: Bytes; role: Role; source: Source };
type FromStage =
  | { kind: "report"; rows: Row[]; notices: Notice[] }
  | { kind: "notice"; notice: Notice }
  | { kind: "drawn" }
  | { kind: "opened" }
  | { kind: "save"; name: string; parcel: Bytes };

type ToJob = { kind: "decode"; source: Source } | { kind: "encode"; parcel: Bytes };
type FromJob = { kind: "progress"; done: number } | { kind: "finished"; bytes: Bytes; warnings: string[] };

/** Only workers have it. */
declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}

interface Navigator {
  gpu?: { requestAdapter(options?: { featureLevel: string }): Promise<object | null> };
}

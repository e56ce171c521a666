// What wasm-bindgen declares for `src/bin/rayfront-web`, less the raw exports. Only `.ci/lint-web` uses it.

export class App {
    free(): void;
    [Symbol.dispose](): void;
        attach(painter: Painter): void;
    camera(): string;
    clearWeights(): void;
        encode(extension: string): Promise<any>;
        frame(events: string, is_paused: boolean): string;
    isUnsaved(): boolean;
    markSaved(): void;
    constructor(is_embedded: boolean, user_agent: string);
        open(file_set: number, paths: string[], asks_first: boolean, settings: string): void;
        progress(): string;
        readImage(): Promise<any>;
        restoreSky(): void;
    setCamera(json: string): void;
    setEmbedded(is_embedded: boolean): void;
        setSettings(json: string): boolean;
        showError(text: string): void;
}

export class Painter {
    private constructor();
    free(): void;
    [Symbol.dispose](): void;
    static open(canvas: OffscreenCanvas): Promise<Painter>;
}

export function checkSettings(json: string): string[];

export type InitInput = RequestInfo | URL | Response | BufferSource | WebAssembly.Module;

export interface InitOutput {
    readonly memory: WebAssembly.Memory;
}

export type SyncInitInput = BufferSource | WebAssembly.Module;

export function initSync(module: { module: SyncInitInput } | SyncInitInput): InitOutput;

export default function __wbg_init (module_or_path: { module_or_path: InitInput | Promise<InitInput> } | InitInput | Promise<InitInput>): Promise<InitOutput>;

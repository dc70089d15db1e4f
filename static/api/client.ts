// The only module that fetches. URLs are relative, so the UI works under any path.
import { idleMs } from "./presence";
import type { Problem, Session } from "./types";

/** A request that failed. `status` is 0 if the server gave no answer. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly problem: Problem,
  ) {
    super(problem.message);
  }

  /** Whether the same request may succeed later. */
  get isTransient(): boolean {
    return [0, 429, 502, 503, 504].includes(this.status);
  }
}

export interface RequestOptions {
  method?: "GET" | "POST" | "PATCH" | "DELETE";
  body?: unknown;
  /** A file to post as the body. `onProgress` gets the share that has been sent. */
  upload?: { file: Blob; onProgress: (share: number) => void };
  /** The answer is a File, with the name that the server gives it. */
  isFile?: boolean;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

export type Api = <T>(path: string, options?: RequestOptions) => Promise<T>;

const UNREACHABLE: Problem = {
  kind: "unreachable",
  message: "The server does not answer",
  remedy: "Check that Perfboard is running, and any SSH tunnel to it.",
};

export function asApiError(error: unknown): ApiError {
  return error instanceof ApiError ? error : new ApiError(0, UNREACHABLE);
}

/** A proxy's error page is not JSON, so the status has to speak for it. */
async function readProblem(response: Response): Promise<Problem> {
  const body = await response.json().catch(() => null);
  if (typeof body?.message === "string") return body;
  return { ...UNREACHABLE, message: `The server answered with status ${response.status}` };
}

export function apiUrl(path: string): string {
  return `api/v1/${path}`;
}

/** fetch() cannot tell how much it has sent. */
function post(url: string, { upload, headers, signal }: RequestOptions): Promise<Response> {
  return new Promise((resolve, reject) => {
    const sent = new XMLHttpRequest();
    sent.open("POST", url);
    for (const [name, value] of Object.entries(headers ?? {})) sent.setRequestHeader(name, value);
    sent.upload.onprogress = ({ loaded, total }) => upload?.onProgress(total ? loaded / total : 1);
    sent.onload = () => resolve(new Response(sent.responseText || null, { status: sent.status }));
    sent.onerror = reject;
    sent.onabort = reject;
    signal?.throwIfAborted();
    signal?.addEventListener("abort", () => sent.abort());
    sent.send(upload?.file);
  });
}

function send(url: string, options: RequestOptions): Promise<Response> {
  const hasBody = options.body !== undefined;
  return fetch(url, {
    method: options.method,
    signal: options.signal,
    body: hasBody ? JSON.stringify(options.body) : undefined,
    headers: { ...(hasBody && { "Content-Type": "application/json" }), ...options.headers },
  });
}

async function readFile(response: Response): Promise<File> {
  const [, name = "export"] = response.headers.get("Content-Disposition")?.split("UTF-8''") ?? [];
  // A type that a browser would show could run as this site, if the file's URL were ever opened.
  const type = "application/octet-stream";
  return new File([await response.blob()], decodeURIComponent(name), { type });
}

export async function request<T>(path: string, options: RequestOptions = {}): Promise<T> {
  const response = await (options.upload ? post : send)(apiUrl(path), options);
  if (!response.ok) throw new ApiError(response.status, await readProblem(response));

  if (options.isFile) return (await readFile(response)) as T;

  const text = await response.text();
  return text ? JSON.parse(text) : (undefined as T);
}

export function bearer(token: string | undefined): Record<string, string> {
  return token ? { Authorization: `Bearer ${encodeURIComponent(token)}` } : {};
}

/** Requests on behalf of a session. `onExpired` is called when the server no longer knows it. */
export function sessionApi({ csrf_token, token }: Session, onExpired: () => void): Api {
  const headers = csrf_token ? { "X-CSRF-Token": csrf_token } : bearer(token);
  return async (path, options) => {
    try {
      return await request(path, {
        ...options,
        headers: { ...headers, "X-Idle-Ms": String(idleMs()) },
      });
    } catch (error) {
      if (asApiError(error).status === 401) onExpired();
      throw error;
    }
  };
}

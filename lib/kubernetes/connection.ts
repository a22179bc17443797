import { Clock } from '../util/clock';

export interface Target {
  readonly host: string;
  readonly port: number;
  /** The only CA to trust, as PEM. By default the public CAs are trusted. */
  readonly ca?: string;
}

/** @param certificateAuthority As EKS gives it: PEM, in base64. */
export function apiTarget(endpoint: string, certificateAuthority: string): Required<Target> {
  const { hostname, port } = new URL(endpoint);
  return { host: hostname, port: Number(port || 443), ca: Buffer.from(certificateAuthority, 'base64').toString() };
}

/**
 * The ways in which a connection fails, from the earliest step to the latest.
 * - `dns`: the name does not exist, or no resolver answered.
 * - `timeout`: nothing answered the TCP connection, as when packets are dropped.
 * - `refused`: the TCP connection was rejected, by the host or by a router.
 * - `tls`: TCP connected, and the handshake stalled or was cut.
 * - `certificate`: the server answered, with a certificate that is not trusted for this name.
 */
export const FAULTS = ['dns', 'timeout', 'refused', 'tls', 'certificate'] as const;
export type ConnectionFault = (typeof FAULTS)[number];

export interface ConnectionFailure {
  readonly ok: false;
  readonly fault: ConnectionFault;
  /** Node's error code, such as `ENOTFOUND`, or `no answer`. */
  readonly detail: string;
  /** What the name resolved to. */
  readonly addresses: string[];
}

export type Connection = { readonly ok: true; readonly address: string } | ConnectionFailure;

type FailedAttempt = Pick<ConnectionFailure, 'fault' | 'detail'>;

/** The network below a connection check. */
export interface Wire {
  readonly clock: Clock;
  /** Rejects with an error that has a `code` if the name does not resolve. */
  lookup(host: string): Promise<string[]>;
  /** Begins a TLS connection, and reports how far it has got. Returns the function that closes it. */
  open(target: Target, address: string, report: (progress: FailedAttempt | 'verified') => void): () => void;
}

export const NO_ANSWER = 'no answer';
const ATTEMPT_INTERVAL_MS = 1_000;

export const codeOf = (error: NodeJS.ErrnoException): string => error.code ?? error.message;

/**
 * Resolves the name, connects and completes a TLS handshake. Never throws, and answers within `patienceMs`.
 *
 * Each second it resolves the name anew and tries the address that it has tried least, while the earlier attempts stay open. So one
 * good address is enough, and neither a lost packet nor a slow server fails the check. It fails before its time is up only when
 * every address has shown a certificate that is not trusted.
 *
 * @param suspect An address to try last.
 */
export async function checkConnection(wire: Wire, target: Target, patienceMs: number, suspect?: string): Promise<Connection> {
  const finished = new AbortController();
  const { signal } = finished;
  const closers: (() => void)[] = [];
  const attempts = new Map(suspect ? [[suspect, 1]] : []);
  const untrusted = new Set<string>();
  let addresses: string[] = [];
  let isResolving = false;
  let result: Connection = { ok: false, fault: 'dns', detail: NO_ANSWER, addresses };

  /** Keeps the fault at the latest step. It says most, because every step before it has worked. */
  function record({ fault, detail }: FailedAttempt) {
    if (!signal.aborted && !result.ok && FAULTS.indexOf(fault) >= FAULTS.indexOf(result.fault)) result = { ok: false, fault, detail, addresses };
  }

  async function resolve() {
    isResolving = true;
    try {
      addresses = await wire.lookup(target.host);
      if (closers.length === 0) record({ fault: 'timeout', detail: NO_ANSWER });
    } catch (error) {
      record({ fault: 'dns', detail: codeOf(error as Error) });
    } finally {
      isResolving = false;
    }
  }

  async function attempt() {
    // A lookup cannot be cancelled and holds one of Node's few threads, so a slow one is not joined by a second.
    if (!isResolving) await resolve();
    const [address] = [...addresses].sort((a, b) => (attempts.get(a) ?? 0) - (attempts.get(b) ?? 0));
    if (address === undefined || signal.aborted) return;
    attempts.set(address, (attempts.get(address) ?? 0) + 1);
    closers.push(wire.open(target, address, (progress) => {
      if (progress === 'verified') {
        if (!signal.aborted) result = { ok: true, address };
        return finished.abort();
      }
      record(progress);
      if (progress.fault === 'certificate') untrusted.add(address);
      if (addresses.every((other) => untrusted.has(other))) finished.abort();
    }));
  }

  const endsAt = wire.clock.now() + patienceMs;
  while (!signal.aborted && wire.clock.now() < endsAt) {
    attempt().catch((error) => record({ fault: 'refused', detail: codeOf(error) }));
    await wire.clock.sleep(Math.min(ATTEMPT_INTERVAL_MS, endsAt - wire.clock.now()), signal);
  }
  finished.abort();
  closers.forEach((close) => close());
  return result;
}

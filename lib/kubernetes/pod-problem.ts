// Says why a pod is not ready, as a code. The pod's fields give the stage at which it is stuck, and its events may give the reason.
import { conditionOf, containersOf, failedPull, hasNode, isOnFargate, isStranded } from './coredns-state';
import { Event, Explained, lastTimestampOf, Pod } from './objects';

export type PodProblemCode =
  | 'not-scheduled' | 'unschedulable'
  | 'fargate-cannot-assume-role' | 'fargate-role-not-admitted' | 'fargate-not-started'
  | 'no-sandbox' | 'image-pull' | 'crashing' | 'not-ready';

export interface PodProblem {
  readonly code: PodProblemCode;
  readonly pod: Pod;
  /** The pod's name, its status and its most telling event, in Kubernetes' own words. */
  readonly account: string;
}

type Stage = 'scheduling' | 'fargate' | 'creating' | 'pulling' | 'crashing' | 'running';

interface StageReading {
  /** The code where no event gives a better one. */
  readonly code: PodProblemCode;
  /** The events that say why a pod is stuck at this stage. The most telling comes first. */
  readonly telling: { readonly pattern: RegExp; readonly code?: PodProblemCode }[];
}

const PROBE_FAILED = { pattern: /^Unhealthy:/ };
const CALL_DENIED = { pattern: /^MissingIAMPermissions:/ };

const STAGES: Record<Stage, StageReading> = {
  scheduling: { code: 'not-scheduled', telling: [{ pattern: /^FailedScheduling:/ }] },
  // Fargate's scheduler reports only through events: https://docs.aws.amazon.com/eks/latest/userguide/fargate.html
  fargate: {
    code: 'fargate-not-started',
    telling: [
      { pattern: /Failed to assume PodExecutionRole/i, code: 'fargate-cannot-assume-role' },
      { pattern: /Misconfigured Fargate Profile.*role/i, code: 'fargate-role-not-admitted' },
      { pattern: /Misconfigured Fargate Profile|not supported on Fargate|reached the limit/i },
    ],
  },
  creating: { code: 'not-ready', telling: [{ pattern: /^(FailedCreatePodSandBox|NetworkNotReady):/, code: 'no-sandbox' }] },
  // Only the event of the pull itself has the registry's error.
  pulling: { code: 'image-pull', telling: [{ pattern: /^Failed: Failed to pull/ }] },
  crashing: { code: 'crashing', telling: [CALL_DENIED, { pattern: /^Failed:/ }, PROBE_FAILED] },
  running: { code: 'not-ready', telling: [CALL_DENIED, PROBE_FAILED] },
};

/**
 * Healthy pods get the first two of these, and every Fargate pod gets `LoggingDisabled` unless the cluster has a logging ConfigMap.
 * The others only repeat the status of a container.
 */
const SAYS_NOTHING = /^(LoggingDisabled|DNSConfigForming|BackOff):|^Failed: Error: (ErrImagePull|ImagePullBackOff)$/;

/** Kubernetes keeps an event for an hour, so a pod still has those of the stages that it has passed. */
const OUTLIVED: Partial<Record<Stage, RegExp>> = {
  creating: /^FailedScheduling:/,
  pulling: /^(FailedScheduling|FailedCreatePodSandBox|NetworkNotReady|FailedMount):/,
  crashing: /^(FailedScheduling|FailedCreatePodSandBox|NetworkNotReady|FailedMount):|^Failed: Failed to pull/,
  running: /^(FailedScheduling|FailedCreatePodSandBox|NetworkNotReady|FailedMount|Failed):/,
};

function stageOf(pod: Pod): Stage {
  if (failedPull(pod)) return 'pulling';
  if (!hasNode(pod)) return isOnFargate(pod) ? 'fargate' : 'scheduling';
  const containers = containersOf(pod);
  // Between two back-offs, a container that keeps crashing shows as terminated.
  if (containers.some(({ state, restartCount }) => state?.waiting?.reason === 'CrashLoopBackOff' || (restartCount && state?.terminated?.exitCode))) return 'crashing';
  return containers.every(({ state }) => state?.waiting) ? 'creating' : 'running';
}

/** @param warnings The pod's events of the type Warning. */
export function whyNotReady(pod: Pod, warnings: Event[]): PodProblem {
  const stage = stageOf(pod);
  const { code, telling } = STAGES[stage];
  const events = [...warnings].sort((a, b) => lastTimestampOf(b).localeCompare(lastTimestampOf(a)))
    .filter((event) => !SAYS_NOTHING.test(quote(event)) && !OUTLIVED[stage]?.test(quote(event)));
  const best = telling.find(({ pattern }) => events.some((event) => pattern.test(quote(event))));
  const event = events.find((one) => best?.pattern.test(quote(one)) ?? true);

  const status = statusOf(pod);
  const quotes = status?.reason ? [quote(status)] : [];
  if (event && event.message !== status?.message) quotes.push(quote(withoutProbeOutput(event)));
  return {
    code: isStranded(pod) ? 'unschedulable' : best?.code ?? code,
    pod,
    account: `Pod ${pod.metadata.name}: ${quotes.join(' | ') || pod.status.phase}`,
  };
}

/** These are the words of the kubelet, and of the health probe of gRPC. */
const SAFE_PROBE_FAILURE = /^\w+ probe (failed|errored): (HTTP probe failed with statuscode: \d+$|Get "https?:|dial tcp |timeout: failed to connect service )/;

/** The kubelet copies the output of a probe's command into the event, and that may hold secrets. */
function withoutProbeOutput({ reason, message = '' }: Event): Explained {
  return { reason, message: reason !== 'Unhealthy' || SAFE_PROBE_FAILURE.test(message) ? message : message.split(':')[0] };
}

/** A container that only waits for an init container says less than that one does, and the init containers come first. */
function statusOf(pod: Pod): Explained | undefined {
  const waiting = (failedPull(pod) ?? containersOf(pod).find(({ state }) => state?.waiting))?.state?.waiting;
  return waiting ?? ['PodScheduled', 'Ready'].map((type) => conditionOf(pod, type)).find((condition) => condition?.status === 'False');
}

export const quote = ({ reason, message }: Explained): string => [reason, message].filter(Boolean).join(': ').replace(/\s+/g, ' ');

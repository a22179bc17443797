import { AWS_AUTH_TYPE, COREDNS_TYPE, NETWORK_TYPE, PROBE_TYPE } from './properties';

export interface TimeLimit {
  /** When the responder stops the step and answers. */
  readonly stepSeconds: number;
  /** The resource's `ServiceTimeout`, which also counts the time that the provider framework takes to reach the responder. */
  readonly serviceTimeoutMinutes: number;
}

/** Each step has room for its longest wait to start anew once, and ends within the 15 minutes of a Lambda function. */
export const TIME_LIMITS = {
  [NETWORK_TYPE]: { stepSeconds: 420, serviceTimeoutMinutes: 10 },
  [PROBE_TYPE]: { stepSeconds: 840, serviceTimeoutMinutes: 16 },
  [AWS_AUTH_TYPE]: { stepSeconds: 840, serviceTimeoutMinutes: 16 },
  [COREDNS_TYPE]: { stepSeconds: 870, serviceTimeoutMinutes: 16 },
} satisfies Record<string, TimeLimit>;

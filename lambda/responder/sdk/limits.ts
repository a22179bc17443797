/** Every SDK client of the responder has these settings. Inside a VPC a service may be out of reach, and by default the SDK waits for minutes. */
export const FAIL_FAST = { requestHandler: { connectionTimeout: 3_000 } };

/** Limits the time of a single small call, with its retries. */
export const briefly = () => ({ abortSignal: AbortSignal.timeout(5_000) });
